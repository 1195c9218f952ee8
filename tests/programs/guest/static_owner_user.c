void use_library(void);

int main(void) {
  use_library();
  return 0;
}
