// SPDX-License-Identifier: GPL-2.0
/* The "events" module parameter, which names the base set. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/moduleparam.h>
#include <linux/slab.h>

#include "count/base.h"
#include "param.h"
#include "session/session.h"

/* Whether the module has finished loading, and is not yet unloading. Under invpkg_lock. */
static bool running;

static int parse_event(const char *name, struct invpkg_base *base)
{
	struct invpkg_event *event = &base->events[base->nr_events];

	if (base->nr_events == INVPKG_MAX_BASE_EVENTS) {
		pr_err("events: the base set holds at most %d\n", INVPKG_MAX_BASE_EVENTS);
		return -E2BIG;
	}
	if (strscpy(event->name, name, sizeof(event->name)) < 0 || invpkg_event_parse(event)) {
		pr_err("events: \"%*pE\" is not one of perf's generic names or rNNN, with :u or :k\n",
		       (int)strnlen(name, INVPKG_NAME_LEN), name);
		return -EINVAL;
	}
	base->nr_events++;
	return 0;
}

static int parse_list(const char *text, struct invpkg_base *base)
{
	char *copy = kstrdup(text, GFP_KERNEL), *rest;
	int err = 0;

	if (!copy)
		return -ENOMEM;
	rest = strim(copy);
	if (strcasecmp(rest, "none"))
		while (rest && !err)
			err = parse_event(strim(strsep(&rest, ",")), base);
	kfree(copy);
	return err;
}

static int change_running(const struct invpkg_base *base)
{
	struct invpkg_session *holder = list_first_entry_or_null(&invpkg_sessions,
								 struct invpkg_session, node);

	if (!holder)
		return invpkg_base_change(base);
	pr_err("events cannot change while a session is open: process %d of user %u has one\n",
	       pid_nr(holder->opener), from_kuid(&init_user_ns, holder->owner.caller->uid));
	return -EBUSY;
}

static int events_set(const char *text, const struct kernel_param *param)
{
	struct invpkg_base *base = kzalloc(sizeof(*base), GFP_KERNEL);
	int err;

	if (!base)
		return -ENOMEM;
	err = parse_list(text, base);
	if (!err) {
		invpkg_config_lock();
		base->generation = invpkg_base.generation + 1;
		if (running)
			err = change_running(base);
		else if (invpkg_nr_types)
			err = -EBUSY;
		else
			invpkg_base = *base;
		invpkg_config_unlock();
	}
	kfree(base);
	return err;
}

static int events_get(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	mutex_lock(&invpkg_lock);
	for (unsigned int i = 0; i < invpkg_base.nr_events; i++)
		length += sysfs_emit_at(buffer, length, "%s%s", i ? "," : "",
					invpkg_base.events[i].name);
	mutex_unlock(&invpkg_lock);
	return length + sysfs_emit_at(buffer, length, "%s\n", length ? "" : "none");
}

static const struct kernel_param_ops events_ops = { .set = events_set, .get = events_get };
module_param_cb(events, &events_ops, NULL, 0644);
MODULE_PARM_DESC(events,
		 "What every thread counts, or none (default: cycles,instructions,cache-misses,branch-misses)");

static void set_running(bool value)
{
	mutex_lock(&invpkg_lock);
	running = value;
	mutex_unlock(&invpkg_lock);
}

void invpkg_param_start(void)
{
	set_running(true);
}

void invpkg_param_stop(void)
{
	set_running(false);
}
