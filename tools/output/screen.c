// SPDX-License-Identifier: GPL-2.0
/* Draws a view with ncurses, and handles the keys of "invpkg top". */
#include "screen.h"
#include "util/text.h"

#ifdef HAVE_NCURSES
#include <curses.h>
#include <langinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Above the rows are a title, a status line and two lines of headings. */
#define FIRST_ROW	4
#define ID_WIDTH	7
#define MIN_WIDTH	7
#define ESCAPE		27

struct screen {
	struct view *view;
	struct monitor *monitor;
	/* The screen is scrolled to this row, and to this column of figures. */
	long top;
	unsigned int left;
	bool typing, quit;
};

static long page_rows(void)
{
	long rows = LINES - FIRST_ROW - 2;

	return rows > 0 ? rows : 1;
}

/* Returns where to break a heading into two lines: after a separator near its middle, or at 0. */
static int break_of(const char *heading)
{
	int length = (int)strlen(heading), best = 0;

	for (int i = 1; length > MIN_WIDTH && i < length; i++)
		if (strchr("_-.", heading[i - 1]) && abs(2 * i - length) < abs(2 * best - length))
			best = i;
	return best;
}

static int width_of(const struct view *view, unsigned int column)
{
	const char *heading = view_heading(view, column);
	const struct metric *metric = view->columns[column].quantity.metric;
	int first = break_of(heading), second = (int)strlen(heading) - first;
	int least = metric && metric->kind == METRIC_VERDICT ? (int)strlen("load/store") : MIN_WIDTH;

	if (column == COLUMN_NAME)
		return view->by == VIEW_CGROUPS && COLS > 64 ? COLS / 2 - ID_WIDTH : 24;
	if (column == COLUMN_ID)
		return ID_WIDTH;
	first = first > second ? first : second;
	return first > least ? first : least;
}

/* Returns the column drawn after @column. The id and the name stay while the figures scroll. */
static unsigned int next_column(const struct screen *screen, unsigned int column)
{
	return column == COLUMN_NAME ? screen->left : column + 1;
}

/* Returns the first column that does not fit on the screen. */
static unsigned int end_column(const struct screen *screen)
{
	unsigned int column = 0;

	for (int x = 0; column < screen->view->nr_columns; column = next_column(screen, column)) {
		x += width_of(screen->view, column) + !!column;
		if (x > COLS)
			break;
	}
	return column;
}

static void keep_in_sight(struct screen *screen)
{
	const struct view *view = screen->view;
	long last = (long)view->nr_rows - page_rows();

	screen->top = screen->top < last ? screen->top : last;
	screen->top = screen->top > 0 ? screen->top : 0;
	for (screen->left = COLUMN_CPU; screen->left < view->sort; screen->left++)
		if (end_column(screen) > view->sort)
			break;
}

/* Inserted text never wraps, so it can be cut at @width whatever its characters. */
static void put(int y, int x, int width, bool right, const char *text)
{
	int length = (int)strlen(text);

	if (x >= COLS || y >= LINES)
		return;
	mvhline(y, x, ' ' | getattrs(stdscr), COLS - x);
	mvinsstr(y, right && length < width ? x + width - length : x, text);
	if (x + width < COLS)
		mvhline(y, x + width, ' ' | getattrs(stdscr), COLS);
}

static void put_heading(const struct screen *screen, unsigned int column, int x, int width)
{
	const char *heading = view_heading(screen->view, column);
	int split = break_of(heading);
	char *first = xasprintf("%.*s", split, heading);

	attrset(column == screen->view->sort ? A_BOLD : A_REVERSE);
	put(FIRST_ROW - 2, x, width, column != COLUMN_NAME, first);
	put(FIRST_ROW - 1, x, width, column != COLUMN_NAME, heading + split);
	free(first);
}

/* Outside a UTF-8 locale, ncurses would pass the bytes of a name on as it finds them. */
static char *visible_name(const struct view_row *row)
{
	char *name = text_escape(row->name), *text;

	for (char *c = name; *c && strcmp(nl_langinfo(CODESET), "UTF-8") != 0; c++)
		if (*c & 0x80)
			*c = '?';
	text = xasprintf("%s%s", row->task && row->task->exited ? "[exited] " : "", name);
	free(name);
	return text;
}

static void put_cell(const struct view *view, const struct view_row *row, unsigned int column, int y,
		     int x)
{
	char number[NUMBER_LEN], *name;

	attrset(row->task && row->task->exited ? A_DIM : A_NORMAL);
	if (column == COLUMN_NAME) {
		name = visible_name(row);
		put(y, x, width_of(view, column), false, name);
		free(name);
		return;
	}
	snprintf(number, sizeof(number), "%d", row->id);
	put(y, x, width_of(view, column), true,
	    column == COLUMN_ID ? number : view_text(number, view, row, column));
}

static void put_table(const struct screen *screen)
{
	const struct view *view = screen->view;
	unsigned int end = end_column(screen);
	int x = 0;

	for (unsigned int column = 0; column < end; column = next_column(screen, column)) {
		put_heading(screen, column, x, width_of(view, column));
		for (long i = 0; i < page_rows() && screen->top + i < (long)view->nr_rows; i++)
			put_cell(view, &view->rows[screen->top + i], column, FIRST_ROW + (int)i, x);
		x += width_of(view, column) + 1;
	}
}

static void put_frame(const struct screen *screen)
{
	const struct view *view = screen->view;
	unsigned int hidden = view->nr_columns - end_column(screen) + screen->left - COLUMN_CPU;
	static const char *const singulars[] = { "process", "thread", "cgroup" };
	char *text = NULL;

	append(&text, "", "invpkg top: %zu %s", view->nr_rows,
	       text_for_count(view->nr_rows, singulars[view->by], view_nouns[view->by]));
	append(&text, ", ", "%zu exited in %.2f s", view->nr_exited,
	       (double)view->interval_ns / NSEC_PER_SEC);
	append(&text, ", ", "by %s%s", view_heading(view, view->sort),
	       view->reverse ? " reversed" : "");
	if (hidden)
		append(&text, ", ", "%u more column%s", hidden, text_plural(hidden));
	attrset(A_BOLD);
	put(0, 0, COLS, false, text);
	free(text);

	attrset(A_NORMAL);
	text = xasprintf("filter: %s%s", view->filter, screen->typing ? "_" : "");
	put(1, 0, COLS, false, screen->typing || *view->filter ? text :
	    monitor_caveat(screen->monitor) ?: "- absent  ~ estimate  ! cannot be true  * on its busiest core type only");
	free(text);
	put(LINES - 1, 0, COLS, false, screen->typing ? "Enter keeps the filter, Esc clears it" :
	    "q quit  < > sort  r reverse  / filter  p processes  t threads  c cgroups");
}

static void put_ended(const struct screen *screen)
{
	char *text = ended_describe(&screen->monitor->ended, COLS), *safe;

	if (!text)
		return;
	safe = text_escape_ascii(text);
	attrset(A_DIM);
	put(LINES - 2, 0, COLS, false, safe);
	free(safe);
	free(text);
}

static void draw(struct screen *screen)
{
	view_set_rows(screen->view, screen->monitor);
	keep_in_sight(screen);
	erase();
	put_table(screen);
	if (!*screen->view->filter)
		put_ended(screen);
	put_frame(screen);
	refresh();
}

static void type_key(struct screen *screen, int key)
{
	char *filter = screen->view->filter;
	size_t length = strlen(filter);

	if (key == ESCAPE)
		filter[0] = '\0';
	if (key == ESCAPE || key == '\n' || key == KEY_ENTER)
		screen->typing = false;
	else if (key == KEY_BACKSPACE || key == '\b' || key == 0x7f)
		filter[length - !!length] = '\0';
	else if (key >= ' ' && key < 0x7f && length + 1 < VIEW_FILTER_LEN)
		snprintf(filter + length, 2, "%c", key);
}

static void set_view(struct screen *screen, enum view_by by)
{
	screen->view->by = screen->view->by == by ? VIEW_PROCESSES : by;
	screen->top = 0;
}

static void scroll_key(struct screen *screen, int key)
{
	if (key == KEY_DOWN || key == KEY_UP)
		screen->top += key == KEY_DOWN ? 1 : -1;
	else if (key == KEY_NPAGE || key == KEY_PPAGE)
		screen->top += key == KEY_NPAGE ? page_rows() : -page_rows();
	else if (key == KEY_HOME || key == KEY_END)
		screen->top = key == KEY_HOME ? 0 : (long)screen->view->nr_rows;
}

static void command_key(struct screen *screen, int key)
{
	struct view *view = screen->view;

	switch (key) {
	case 'q':
		screen->quit = true;
		break;
	case '<':
	case KEY_LEFT:
		view->sort -= view->sort > 0;
		break;
	case '>':
	case KEY_RIGHT:
		view->sort += view->sort + 1 < view->nr_columns;
		break;
	case 'r':
		view->reverse = !view->reverse;
		break;
	case '/':
	case ESCAPE:
		view->filter[0] = '\0';
		screen->typing = key == '/';
		break;
	case 'p':
	case 't':
	case 'c':
		set_view(screen, key == 't' ? VIEW_THREADS : key == 'c' ? VIEW_CGROUPS : VIEW_PROCESSES);
		break;
	default:
		scroll_key(screen, key);
	}
}

static void take_input(struct screen *screen, const struct pollfd fds[2])
{
	struct signalfd_siginfo info;
	int key;

	/* Coming back from endwin() makes ncurses ask for the terminal's size. */
	if (fds[1].revents && read(fds[1].fd, &info, sizeof(info)) > 0) {
		endwin();
		refresh();
	}
	screen->quit = fds[0].revents & (POLLHUP | POLLERR);
	while (!screen->quit && (key = getch()) != ERR) {
		if (screen->typing)
			type_key(screen, key);
		else
			command_key(screen, key);
	}
}

static void restore_terminal(void)
{
	if (!isendwin())
		endwin();
}

static bool take_terminal(void)
{
	if (!newterm(NULL, stdout, stdin))
		return false;
	atexit(restore_terminal);
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(50);
	curs_set(0);
	return true;
}

static int catch_resize(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGWINCH);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool screen_run(struct view *view, struct monitor *monitor, uint64_t interval_ns)
{
	struct screen screen = { .view = view, .monitor = monitor, .left = COLUMN_CPU };
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN, 0 }, { -1, POLLIN, 0 } };
	/* The first interval is short, so that the screen is not empty for long. */
	uint64_t deadline_ns = now_ns() + interval_ns / 4;

	if (!take_terminal())
		return false;
	fds[1].fd = catch_resize();
	while (!screen.quit) {
		draw(&screen);
		if (monitor_wait(monitor, fds, ARRAY_SIZE(fds), deadline_ns) == TARGET_ENDED)
			break;
		take_input(&screen, fds);
		if (monitor_follow_threads(monitor, view->by == VIEW_THREADS))
			deadline_ns = now_ns() + interval_ns / 4;
		if (now_ns() < deadline_ns)
			continue;
		if (monitor_refresh(monitor))
			view_set_columns(view, monitor->plan);
		deadline_ns = now_ns() + interval_ns;
	}
	close(fds[1].fd);
	restore_terminal();
	return true;
}

#else

bool screen_run(struct view *view, struct monitor *monitor, uint64_t interval_ns)
{
	return false;
}

#endif
