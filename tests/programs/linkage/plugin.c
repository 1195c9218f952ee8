int hipFree(void* block);

int use_hip(void) { return hipFree(0); }
