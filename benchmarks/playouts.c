/* Plays whole games at random through the rules library, and prints the decisions a second.
 *
 *     playouts steps|whole SECONDS < configuration.bin
 *
 * With `steps`, this program picks and applies every action. With `whole`, it makes one call for a game.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "delve_rules.h"

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static int64_t play_by_steps(delve_state *state) {
  static uint64_t dice = 1;
  int16_t actions[DELVE_MAX_ACTIONS];
  int64_t decisions = 0;
  for (int64_t count; (count = delve_legal_actions(state, actions, DELVE_MAX_ACTIONS)) > 0; ++decisions) {
    dice = dice * 6364136223846793005u + 1442695040888963407u;
    delve_apply(state, actions[(dice >> 32) * count >> 32]);
  }
  return decisions;
}

int main(int count, char **words) {
  static char packed[1 << 20];
  delve_rules *rules = delve_open(packed, fread(packed, 1, sizeof packed, stdin));
  if (count != 3 || !rules) return 2;
  const int by_steps = strcmp(words[1], "steps") == 0;
  const double seconds = atof(words[2]), started = now();
  int64_t decisions = 0;
  for (uint64_t seed = 0; seed % 100 || !seed || now() - started < seconds; ++seed) {
    delve_state *state = delve_start(rules, seed, 0);
    decisions += by_steps ? play_by_steps(state) : delve_play_at_random(state);
    delve_free(state);
  }
  printf("%f\n", decisions / (now() - started));
  return 0;
}
