//! Landlock and seccomp.

use std::collections::BTreeMap;
use std::{env, io, process};

use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetStatus};
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq};
use seccompiler::{BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

/// The system calls that reach nothing outside the process, whatever their arguments.
const HARMLESS: &[libc::c_long] = &[
    // Memory
    libc::SYS_brk,
    libc::SYS_madvise,
    libc::SYS_mremap,
    libc::SYS_munmap,
    // Time and chance
    libc::SYS_clock_gettime,
    libc::SYS_clock_nanosleep,
    libc::SYS_getrandom,
    libc::SYS_gettimeofday,
    libc::SYS_nanosleep,
    // Threads, some of which may still be starting when the filter is applied
    libc::SYS_futex,
    libc::SYS_getpid,
    libc::SYS_gettid,
    libc::SYS_restart_syscall,
    libc::SYS_rseq,
    libc::SYS_sched_getaffinity,
    libc::SYS_sched_yield,
    libc::SYS_set_robust_list,
    // Ending, also by an abort or a full stack
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sigaltstack,
];

/// Denies every file to this thread and to those that it starts. Tells whether the kernel has Landlock.
pub fn deny_files() -> bool {
    let restricted = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V5))
        .and_then(Ruleset::create)
        .and_then(RulesetCreated::restrict_self);
    restricted.is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced)
}

/// Leaves every thread only its memory, its standard streams and the `readable` descriptor. Any other system call
/// fails, so files are shut out without Landlock too, and so are descriptors that the process inherited.
pub fn allow_only_computing(readable: Option<i32>) -> io::Result<()> {
    let refused = |error: &dyn std::error::Error| io::Error::other(format!("seccomp is not available: {error}"));
    let filter = allow_list(readable).map_err(|error| refused(&error))?;
    seccompiler::apply_filter_all_threads(&filter).map_err(|error| refused(&error))
}

fn allow_list(readable: Option<i32>) -> Result<BpfProgram, BackendError> {
    let argument = |index, test: SeccompCmpOp, value: i32| SeccompCondition::new(index, Dword, test, value as u64);
    let first_is = |value| SeccompRule::new(vec![argument(0, Eq, value)?]);
    let not_executable = argument(2, MaskedEq(libc::PROT_EXEC as u64), 0)?;
    let anonymous = argument(3, MaskedEq(libc::MAP_ANONYMOUS as u64), libc::MAP_ANONYMOUS)?;
    let outputs = vec![first_is(libc::STDOUT_FILENO)?, first_is(libc::STDERR_FILENO)?];

    let mut rules: BTreeMap<_, _> = HARMLESS.iter().map(|call| (*call, Vec::new())).collect();
    rules.extend([
        (libc::SYS_read, vec![first_is(libc::STDIN_FILENO)?]),
        (libc::SYS_write, outputs.clone()),
        (libc::SYS_writev, outputs),
        (libc::SYS_mmap, vec![SeccompRule::new(vec![not_executable.clone(), anonymous])?]),
        (libc::SYS_mprotect, vec![SeccompRule::new(vec![not_executable])?]),
        // An abort is a signal to oneself.
        (libc::SYS_tgkill, vec![first_is(process::id().cast_signed())?]),
    ]);
    if let Some(descriptor) = readable {
        rules.insert(libc::SYS_pread64, vec![first_is(descriptor)?]);
    }
    // An error and not death, since the C library tries to read settings and time zones, and does well without them.
    let otherwise = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    SeccompFilter::new(rules, otherwise, SeccompAction::Allow, env::consts::ARCH.try_into()?)?.try_into()
}
