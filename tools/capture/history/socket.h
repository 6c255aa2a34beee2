/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets a reader ask the recorder, which writes seldom, to write what it has in memory. To
 * ask is to connect to a socket beside the history, and the answer is to hang up.
 */
#ifndef CAPTURE_HISTORY_SOCKET_H
#define CAPTURE_HISTORY_SOCKET_H

/* For the holder of the history's lock. Returns a descriptor that never blocks, or an error. */
int history_listen(const char *path);
void history_stop_listening(const char *path, int fd);

/* Returns once the recorder has answered, at once if there is none, and at the latest in seconds. */
void history_ask(const char *path);

#endif
