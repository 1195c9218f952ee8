// Compiled in several ways into the fuzzer's first inputs. Needs no HIP headers.
struct View {
  float* data;
  int size;
};

template <class T>
__attribute__((global)) void scale(T* out, const T* __restrict__ in, View view, T factor) {
  out[view.size] = in[0] * factor + view.data[0];
}
template __attribute__((global)) void scale<float>(float*, const float*, View, float);

extern "C" __attribute__((global)) void no_arguments() {}
