/* SPDX-License-Identifier: GPL-2.0 */
/* The part of "invpkg doctor --gpu" that draws a known frame and checks its counts. */
#ifndef CMD_DOCTOR_FRAME_H
#define CMD_DOCTOR_FRAME_H

/* The frame is one triangle that covers it, and others that lie outside it. */
#define FRAME_SIDE	256
#define FRAME_TRIANGLES	100

/* doctor_frame.c. Returns "ok", "failed" or "skipped", and sets @detail, which is to be freed. */
const char *check_known_frame(char **detail);

/* doctor_draw.c */

/* Sets up OpenGL ES on Mesa's Mali driver, and draws once. Returns why it cannot, or NULL. */
const char *frame_prepare(void);
void frame_draw(void);

#endif
