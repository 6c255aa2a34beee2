// SPDX-License-Identifier: GPL-2.0
/* Decides which waiting jobs may go, and what the sampler must do for the rest. */
#include "gpu/track.h"
#include "hold.h"
#include "rules.h"

/* A cycle counter saturates after 4 s at 1 GHz. The sampler can be 50 ms late to cut a window. */
#define MAX_WINDOW_NS		(200 * NSEC_PER_MSEC)
/* The counters stop once no measured job has run for this long. */
#define IDLE_NS			(40 * NSEC_PER_MSEC)
/* The guard ends a wait for the sampler, which may be in reclaim that waits for those very jobs. */
#define GUARD_NS		(250 * NSEC_PER_MSEC)
#define EXCLUSIVE_GUARD_NS	(2 * NSEC_PER_SEC)

static bool is_measured(const struct invpkg_gate *gate, const struct gate_job *job)
{
	return job->party != &gate->window.others;
}

static bool is_impatient(const struct invpkg_gate *gate, const struct gate_job *job)
{
	return invpkg_turns_deadline(&gate->turns, job, gate->now) <= gate->now;
}

static struct gate_job *first_waiter(const struct invpkg_gate *gate)
{
	struct gate_job *job;

	list_for_each_entry(job, &gate->turns.waiting, node)
		if (!invpkg_turns_gives_way(&gate->turns, job, gate->now))
			return job;
	return NULL;
}

void invpkg_rules_admit(struct invpkg_gate *gate, struct gate_job *job)
{
	invpkg_turns_admit(&gate->turns, job, gate->now);
	invpkg_window_enter(&gate->window, job->party, job->queue);
	if (job->hold)
		invpkg_hold_release(job->hold);
	job->hold = NULL;
	if (!job->held_ns)
		return;
	invpkg_gpu_book_hold(invpkg_gpu_shared(), job->held_ns);
	if (is_measured(gate, job))
		invpkg_gpu_book_hold(job->base.package, job->held_ns);
}

/* Whether @job can run with the window staying its party's own. */
static bool can_enter_alone(const struct invpkg_gate *gate, const struct gate_job *job)
{
	if (gate->window.nr_parties > job->party->in_window)
		return false;
	if (is_measured(gate, job) && !invpkg_turns_has_room(&gate->turns, job, 0))
		return false;
	if (invpkg_turns_drained(&gate->turns))
		return job == first_waiter(gate);
	return !invpkg_turns_gives_way(&gate->turns, job, gate->now) &&
	       invpkg_turns_fair(&gate->turns, job, gate->now);
}

/* Whether @job has waited its longest, and an overlap would spoil nothing that a cut could save. */
static bool can_barge(const struct invpkg_gate *gate, const struct gate_job *job, bool just_cut)
{
	if (invpkg_turns_drained(&gate->turns) || !is_impatient(gate, job))
		return false;
	return just_cut || gate->window.nr_parties > 1 || job->party->in_window;
}

static u64 guard_ns(const struct invpkg_gate *gate)
{
	return gate->stalled_ns + (gate->turns.exclusive ? EXCLUSIVE_GUARD_NS : GUARD_NS);
}

static bool guard_tripped(const struct invpkg_gate *gate)
{
	return gate->stalled_ns && gate->now >= guard_ns(gate);
}

static bool may_go(struct invpkg_gate *gate, struct gate_job *job, bool just_cut)
{
	bool counting = invpkg_window_counting(&gate->window);

	if (gate->now < gate->bypass_until || guard_tripped(gate))
		return true;
	if (!counting && is_measured(gate, job))
		return false;
	/* Starting the counters can be slow, and until then there are no counts to spoil. */
	if (gate->switching)
		return !counting && is_impatient(gate, job);
	if (can_enter_alone(gate, job))
		return true;
	if (!can_barge(gate, job, just_cut))
		return false;
	invpkg_turns_barged(&gate->turns, job, gate->now);
	return true;
}

/* The job that should run now, but that needs the sampler first. */
static struct gate_job *next_job(const struct invpkg_gate *gate)
{
	struct gate_job *job;

	if (gate->now < gate->closed_until)
		return NULL;
	if (invpkg_turns_drained(&gate->turns))
		return first_waiter(gate);
	list_for_each_entry(job, &gate->turns.waiting, node)
		if (is_impatient(gate, job))
			return job;
	return NULL;
}

void invpkg_rules_apply(struct invpkg_gate *gate, bool just_cut)
{
	struct gate_job *job, *next;

	if (gate->closed_until == U64_MAX && gate->turns.nr_waiting)
		gate->closed_until = gate->now + gate->closed_ns;
	if (gate->now >= gate->closed_until)
		list_for_each_entry_safe(job, next, &gate->turns.waiting, node)
			if (may_go(gate, job, just_cut))
				invpkg_rules_admit(gate, job);

	/* Once the guard has tripped, the gate stays open until the sampler is back. */
	if (guard_tripped(gate))
		return;
	if (next_job(gate) || (gate->switching && gate->turns.nr_waiting))
		gate->stalled_ns = gate->stalled_ns ?: gate->now;
	else
		gate->stalled_ns = 0;
}

/* Loading the address space takes a job, which must not run beside a measured one. */
static bool needs_start(const struct invpkg_gate *gate, const struct gate_job *job)
{
	if (!is_measured(gate, job))
		return false;
	if (!invpkg_window_counting(&gate->window))
		return true;
	return !gate->window.measured.running &&
	       !invpkg_turns_has_room(&gate->turns, job, MALI_QUEUES - 1);
}

/* The sampler's job takes a free queue, as it would wait long behind the one that runs. */
static void plan_late_start(const struct invpkg_gate *gate, struct invpkg_gate_plan *plan)
{
	if (!gate->start_late || !gate->window.measured.running ||
	    invpkg_window_counting(&gate->window))
		return;
	for (int i = 0; i < MALI_QUEUES; i++) {
		if (list_empty(&gate->turns.queue[i].admitted)) {
			plan->start = true;
			plan->queue = i;
		}
	}
}

u64 invpkg_rules_dump_due(const struct invpkg_gate *gate)
{
	const struct gate_party *measured = &gate->window.measured;

	if (!invpkg_gpu_followed() || (!measured->busy.from_ns && !measured->running))
		return U64_MAX;
	return invpkg_gpu_next_boundary(measured->busy.from_ns ?: gate->now);
}

static bool wants_dump(const struct invpkg_gate *gate)
{
	const struct invpkg_window *window = &gate->window;
	bool overlap_ended = window->nr_parties > 1 && window->nr_running < 2;

	if (!invpkg_window_has_measured(window))
		return false;
	return overlap_ended || gate->requested != gate->served ||
	       gate->now - window->opened_ns >= MAX_WINDOW_NS ||
	       gate->now >= invpkg_rules_dump_due(gate);
}

bool invpkg_rules_plan(const struct invpkg_gate *gate, struct invpkg_gate_plan *plan)
{
	const struct invpkg_window *window = &gate->window;
	const struct gate_job *next = next_job(gate);

	*plan = (struct invpkg_gate_plan){
		.dump = invpkg_window_has_measured(window),
		.start = next && needs_start(gate, next),
		.queue = next ? next->queue : 0,
		.stop = !next && invpkg_window_counting(window) &&
			gate->now - window->used_ns >= IDLE_NS,
		.request = gate->requested,
	};
	if (!next)
		plan_late_start(gate, plan);
	plan->switches = next || plan->start || plan->stop;
	plan->cut = wants_dump(gate) || (plan->switches && window->nr_parties);
	return plan->switches || plan->cut || gate->requested != gate->served;
}

u64 invpkg_rules_deadline(const struct invpkg_gate *gate)
{
	u64 deadline = gate->stalled_ns ? guard_ns(gate) : U64_MAX;
	struct gate_job *job;

	if (!gate->turns.nr_waiting)
		return U64_MAX;
	if (gate->now < gate->closed_until)
		return gate->closed_until;
	list_for_each_entry(job, &gate->turns.waiting, node) {
		u64 patience_ends = invpkg_turns_deadline(&gate->turns, job, gate->now);
		u64 gives_way = invpkg_turns_gives_way(&gate->turns, job, gate->now);

		if (patience_ends > gate->now)
			deadline = min(deadline, patience_ends);
		if (gives_way)
			deadline = min(deadline, gives_way);
	}
	return deadline;
}
