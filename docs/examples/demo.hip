// Two bugs that HIP answers with, at most, an error code that nobody reads.
#include <hip/hip_runtime.h>

#include <vector>

struct Image {
  Image(size_t width, size_t height) { hipMallocPitch(&pixels, &pitch, width, height); }
  ~Image() { hipFree(pixels); }

  void* pixels = nullptr;
  size_t pitch = 0;
};

void upload(const Image& image, const std::vector<char>& frame, size_t width) {
  const size_t rows = frame.size() / width;
  hipMemcpy2D(image.pixels, image.pitch, frame.data(), width, width, rows, hipMemcpyHostToDevice);
}

int main() {
  const Image image(512, 45);
  const std::vector<char> frame(512 * 48);  // three rows more than the image has
  upload(image, frame, 512);

  float* histogram = nullptr;
  hipMalloc(&histogram, 256 * sizeof(float));
  hipFree(histogram);
  hipMemset(histogram, 0, 256 * sizeof(float));  // already freed
}
