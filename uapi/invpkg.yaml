# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)
---
name: invpkg
protocol: genetlink-legacy
uapi-header: invpkg_netlink.h
version: 1

doc: >-
  Counters of every process. Every operation needs CAP_PERFMON. Pids and uids
  are those of the requester's namespaces.

definitions:
  -
    name: row-kind
    type: enum
    entries: [process, thread, idle, exited, untracked, gpu-shared, outside]
  -
    name: row-flags
    type: flags
    entries: [final, kernel, before-load, incomplete, denied, withheld, gpu-jobs]

attribute-sets:
  -
    name: invpkg
    attributes:
      -
        name: pad
        type: pad
      -
        name: kind
        type: u32
        enum: row-kind
        doc: A thread's package follows its process's, which includes it.
      -
        name: flags
        type: u32
        enum: row-flags
      -
        name: id
        type: u64
        doc: The process's serial number, which unlike a pid is never reused.
      -
        name: start-ns
        type: u64
        doc: CLOCK_MONOTONIC at its birth.
      -
        name: cgroup
        type: u64
        doc: The id of its cgroup in the unified hierarchy.
      -
        name: switches
        type: u64
      -
        name: migrations
        type: u64
      -
        name: faults
        type: u64
      -
        name: pid
        type: u32
        checks:
          min: 1
      -
        name: tid
        type: u32
      -
        name: ppid
        type: u32
      -
        name: uid
        type: u32
      -
        name: nr-threads
        type: u32
      -
        name: exit-status
        type: u32
        doc: As from wait(), in a final package.
      -
        name: generation
        type: u32
        doc: Changes with the base set or the core types. Then ask info-get again.
      -
        name: comm
        type: string
        doc: The name that the process chose. It need not be UTF-8.
      -
        name: counts
        type: nest
        nested-attributes: counts
        multi-attr: true
        doc: One for each core type, in the order of info-get's pmu.
      -
        name: gpu
        type: binary
        doc: >-
          struct invpkg_gpu_block of invpkg_gpu.h, if it was seen to use a GPU.
          Without the flag gpu-jobs, its jobs are not measured.
      -
        name: lost
        type: u64
        doc: Final packages that this socket has missed since it subscribed.
      -
        name: threads
        type: flag
        doc: Add the threads' packages.
      -
        name: event
        type: string
        multi-attr: true
        doc: The base set.
      -
        name: pmu
        type: string
        multi-attr: true
        doc: The PMU of each core type; empty for one that has none.
      -
        name: end-ns
        type: u64
        doc: CLOCK_MONOTONIC when a notification's counts were closed.
      -
        name: command
        type: string
        doc: The arguments of its last exec, joined by spaces. They need not be UTF-8.
      -
        name: stages
        type: flag
        doc: >-
          Also send a package that is not final whenever a process runs exec or
          changes its name or cgroup, with the old ones and the counts until then.
          These may fill the socket up to 32 MB, whatever its own size.
  -
    name: counts
    name-prefix: invpkg-a-counts-
    attributes:
      -
        name: pad
        type: pad
      -
        name: run-ns
        type: u64
      -
        name: value
        type: u64
        multi-attr: true
        doc: One for each of info-get's events. Never scaled.
      -
        name: counted-ns
        type: u64
        multi-attr: true
        doc: >-
          How much of run-ns each value covers. If this is 0 and run-ns is not,
          the value is absent, not zero.

operations:
  list:
    -
      name: info-get
      doc: Describe the counts that packages carry.
      attribute-set: invpkg
      do:
        reply:
          attributes: [generation, event, pmu]
    -
      name: package-get
      doc: Dump the packages of every process, or of one.
      attribute-set: invpkg
      dump:
        request:
          attributes: [pid, threads]
        reply:
          attributes: [kind, flags, id, start-ns, cgroup, switches, migrations,
                       faults, pid, tid, ppid, uid, nr-threads, exit-status,
                       generation, comm, counts, gpu, command]
    -
      name: subscribe
      doc: Send this socket package-ntf until it unsubscribes or closes.
      attribute-set: invpkg
      do:
        request:
          attributes: [stages]
    -
      name: unsubscribe
      doc: Send what has ended so far, and then stop.
      attribute-set: invpkg
      do:
        reply:
          attributes: [lost]
    -
      name: package-ntf
      doc: A process's final package.
      attribute-set: invpkg
      event:
        attributes: [kind, flags, id, start-ns, cgroup, switches, migrations,
                     faults, pid, tid, ppid, uid, nr-threads, exit-status,
                     generation, comm, counts, gpu, lost, end-ns, command]
    -
      name: lost-ntf
      doc: Sent once a socket that overflowed has room again.
      attribute-set: invpkg
      event:
        attributes: [lost]
