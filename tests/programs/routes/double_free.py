import ctypes
import sys

hip = ctypes.CDLL(sys.argv[1])
block = ctypes.c_void_p()
hip.hipMalloc(ctypes.byref(block), ctypes.c_size_t(64))
hip.hipFree(block)
hip.hipFree(block)
