/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands, each of which has a file of its name. */
#ifndef CMD_COMMANDS_H
#define CMD_COMMANDS_H

/* argv[0] is "invpkg NAME". Each returns the exit status. */
int cmd_compare(int argc, char **argv);
int cmd_doctor(int argc, char **argv);
int cmd_explain(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_history(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_ps(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_stat(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_watch(int argc, char **argv);

#endif
