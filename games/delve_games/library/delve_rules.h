/* The rules of Delve Arena's games: the same compiled code that the server runs.
 *
 * Link with -ldelve_rules. In outline, a bot does this:
 *
 *     delve_rules *rules = delve_open(packed_configuration, configuration_size);
 *     delve_state *state = delve_sample(rules, packed_observation, observation_size, seed);
 *     int16_t actions[DELVE_MAX_ACTIONS];
 *     int64_t count = delve_legal_actions(state, actions, DELVE_MAX_ACTIONS);
 *     delve_apply(state, actions[0]);
 *     delve_play_sensibly(state, DELVE_TO_THE_END);
 *     double payoffs[DELVE_MAX_SEATS];
 *     delve_payoffs(state, payoffs, DELVE_MAX_SEATS);
 *     delve_free(state);
 *
 * A call that is refused changes nothing, and returns NULL or DELVE_REFUSED. A function that fills a buffer is
 * told how many items the buffer has room for. It returns how many it wrote, and refuses if they do not fit.
 * Only delve_sample, delve_start, delve_close and delve_free accept NULL for the rules or the state.
 *
 * The library has no global state. Threads may share anything that they pass as const. A call may use a few
 * hundred kilobytes of the stack.
 */
#ifndef DELVE_RULES_H
#define DELVE_RULES_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Buffers of these sizes are large enough for every game. */
#define DELVE_MAX_SEATS 8
#define DELVE_MAX_ACTIONS 1024
#define DELVE_MAX_FEATURES 4096
#define DELVE_MAX_MESSAGE_BYTES 16383

/* What a function that returns a number returns when it refuses. */
#define DELVE_REFUSED (-1)
/* The mover of a finished game. */
#define DELVE_NOBODY (-1)
/* The turns of a playout that goes on until the game is over. */
#define DELVE_TO_THE_END 0

/* A game's rules for one configuration: its seats, options and components. */
typedef struct delve_rules delve_rules;
/* A whole position, with a generator for the cards and dice that are still to come. */
typedef struct delve_state delve_state;

/* ---- Rules ---- */

/* Opens the rules for a packed configuration, which is one of these:
 *   - `packed_configuration` in a stdio bot's turn, decoded from hexadecimal;
 *   - `packed_configuration` in the Configuration that the server's GetConfiguration returns;
 *   - the file configuration.bin that `delve games export` writes.
 * Returns NULL if the bytes are damaged, if this library lacks their game, or if it has a version of the game
 * with another layout. Opening can take some milliseconds, so keep the rules for as long as their
 * configuration_id is in use. */
delve_rules *delve_open(const void *packed_configuration, size_t size);

/* Frees the rules. Free their states first. */
void delve_close(delve_rules *rules);

/* Returns the number of seats. They count from 0. */
int64_t delve_seats(const delve_rules *rules);

/* ---- Making states ---- */

/* Returns a state that fits a turn's packed observation. What the turn's seat does not know is drawn at random
 * from `seed`, and so are all later cards and dice. Returns NULL if the size is not this game's, or if no seat
 * is to move. The bytes are not checked further: they must come unchanged from a turn of this configuration,
 * or from delve_observation for the mover. */
delve_state *delve_sample(const delve_rules *rules, const void *packed_observation, size_t size, uint64_t seed);

/* Returns the start of the match whose seed is seed_low + seed_high * 2^64. Given the same actions, it meets
 * the same cards and dice as the server's match with that seed. A bot is never told its own match's seed. */
delve_state *delve_start(const delve_rules *rules, uint64_t seed_low, uint64_t seed_high);

/* Returns a copy of a position, secrets included, whose later cards and dice come from `seed`. Give copies
 * different seeds to explore chance, or one seed to compare actions on the same luck. */
delve_state *delve_copy(const delve_state *state, uint64_t seed);

/* Frees a state. */
void delve_free(delve_state *state);

/* ---- Playing ---- */

/* Returns the seat that must act, or DELVE_NOBODY if the game is over. */
int64_t delve_mover(const delve_state *state);

/* Writes the mover's legal actions, in the server's order. There is at least one until the game is over. */
int64_t delve_legal_actions(const delve_state *state, int16_t *actions, int64_t room);

/* Takes an action for the mover, and plays on to the next decision. Returns 0, or refuses an illegal action. */
int64_t delve_apply(delve_state *state, int64_t action);

/* Plays to the end with every legal action equally likely. Returns the number of decisions taken. */
int64_t delve_play_at_random(delve_state *state);

/* Plays a number of turns, or DELVE_TO_THE_END, with the game's quick policy at every seat. A turn may take
 * several decisions. Returns 0, or refuses a negative number. */
int64_t delve_play_sensibly(delve_state *state, int64_t turns);

/* Writes each seat's payoff, from 0 to 1. Until the game is over, these are the game's quick estimate. */
int64_t delve_payoffs(const delve_state *state, double *payoffs, int64_t room);

/* ---- What a seat knows. Each refuses a seat that the game does not have. ---- */

/* Writes a seat's packed observation. Two states look the same to a seat if these bytes are equal. */
int64_t delve_observation(const delve_state *state, int64_t seat, void *bytes, int64_t room);

/* Writes a seat's features: the numbers that the server sends as VIEW_FEATURES. */
int64_t delve_features(const delve_state *state, int64_t seat, float *features, int64_t room);

/* Writes a seat's view, as the game's view message in protobuf's binary encoding. */
int64_t delve_view(const delve_state *state, int64_t seat, void *bytes, int64_t room);

/* Writes what an action does, as the game's action message in protobuf's binary encoding. Refuses an illegal
 * action. */
int64_t delve_details(const delve_state *state, int64_t action, void *bytes, int64_t room);

#ifdef __cplusplus
}
#endif

#endif
