/* Prints how often SIGTERM arrives in a while. It spins, so that two are seldom merged into one. */
#include <signal.h>
#include <stdio.h>
#include <time.h>

static volatile sig_atomic_t count;

static void add_one(int signal) { count += signal == SIGTERM; }

int main(int argc, char** argv) {
  if (argc > 1 && argv[1][0]) { /* first signals its own group */
    signal(SIGTERM, SIG_IGN);
    kill(0, SIGTERM);
  }
  signal(SIGTERM, add_one);
  puts("ready");
  fflush(stdout);
  while (count == 0) continue;
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;) continue;
  printf("%d\n", count);
}
