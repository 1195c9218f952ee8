// A runtime newer than hipcheck.
extern "C" {
int hipMalloc(void** block) {
  *block = nullptr;
  return 0;
}
int hipFree() { return 0; }
int hipMemcpyOfTheFuture() { return 0; }
int hipQuestionOfTheFuture() { return 0; }
}
