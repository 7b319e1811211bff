/* Checks that can run beside a daemon, because they open no port and change no file. */
#ifndef SERVER_DAEMON_CHECK_H
#define SERVER_DAEMON_CHECK_H

#include "server/hosting/config.h"

/* Checks the state directory, loads the game, and starts one world of it. */
bool check_game(const manager_config *config, error *problem);

/* Gives every save in the state directory a dry run, and prints a line for each that fails. */
bool check_saves(const manager_config *config, error *problem);

/* Runs the config's whole recording on this thread, and prints the result. False at the first tick
 * that differs or fails. */
bool check_replay(const manager_config *config, error *problem);

#endif
