tbench-findings(7)

# NAME

tbench-findings - what each finding means

# DESCRIPTION

A finding has a stable id, a message with the numbers that tbench saw, and a fix.
Its severity is info, warning or error. With *--strict*, a warning or an error
makes tbench exit with 1. A problem that a benchmark causes on purpose, in order
to measure it, is only info, and the text of the whole suite shows it only with
*--details*. *tbench*(1) explains the terms.

# THE MACHINE AND THE ENVIRONMENT

; begin findings of the machine: ./dev generate writes this list
*bad-thread-variable*
	A variable that sets a thread count is empty, or is not a valid count.

*launcher-binding*
	The launcher, such as mpirun, bound this rank to fewer cores than it has
	threads.

*ranks-share-cpus*
	Several ranks on this node are not bound to CPUs, so each will start enough
	threads for the whole node.

*threads-exceed-quota*
	Runtimes will start, or the cases of a run used, more threads than the CPU
	quota has CPUs.

*threads-exceed-mask*
	Runtimes will start more threads than the affinity mask has CPUs.

*variable-exceeds-share*
	A thread variable of your own is above the share of a worker or a rank. exec
	keeps it.

*launcher-not-divided*
	The command is a launcher, and it is not certain how many processes it starts
	on this host, so exec set nothing.

*grant-exceeds-mask*
	Slurm granted more CPUs than this step's mask allows.

*ranks-leave-cpus-idle*
	Each rank of torchrun has one thread, although there are cores for more.

*old-jvm-counts-shares*
	The cgroup has few CPU shares and no quota, as a pod with a small request does.
	Older JDKs take the shares for a count of CPUs.

*address-space-limit*
	ulimit -v is too low for the memory that OpenBLAS reserves for its threads when
	it is loaded.

*isolated-cpus*
	The mask includes CPUs from isolcpus. The kernel moves no thread onto or among
	them, so only threads that are bound there use them.

*runtime-reads-no-variable*
	A runtime will start too many threads, and tbench cannot lower it: it reads no
	variable, or only one that joblib would hand to each worker undivided. The fix
	names the call or the variable that sets its count.

*task-limit*
	pids.max or RLIMIT_NPROC does not allow as many more threads as one runtime's
	pool needs.

*binding-shrinks-mask*
	A variable such as OMP_PROC_BIND will make OpenMP pin the main thread. Pools
	and child processes that start later inherit its narrow affinity mask.

*pod-without-limit*
	A Kubernetes pod has no visible CPU limit, so its budget is the whole node,
	which other pods share. Set TBENCH_CPU_LIMIT to the pod's request.

*workers-exceed-budget*
	The budget is too small to give each worker a core of its own.

*pinning-under-quota*
	The CPU quota is smaller than the allowed CPUs, so others probably use those
	CPUs too. Pinning is unwise, as they may pin to the same ones.

*variables-override*
	Two variables ask a runtime for different counts. The message says which one it
	follows.

*variable-breaks-runtime*
	A value that is valid for OpenMP makes another runtime fail.

*efficiency-cores*
	An OpenMP team of the default size will have threads on efficiency cores, and
	the other threads will wait for those.

*team-spans-sockets*
	A team of the budget's size would run on several sockets.

*no-visible-quota*
	No quota can be seen, but the cgroup has CPU shares, or has ancestors whose
	limits are hidden.

*virtual-layout*
	The cores look alike under WSL2, or under a hypervisor on a family of CPUs that
	has hybrids. Some may be efficiency cores.

*slurm-not-enforced*
	Slurm granted fewer CPUs than the affinity mask allows, so nothing holds the
	job to its grant.

*gpu-shared*
	Another process has a context on the GPU. It is a warning where that kept a
	slower row from being judged.

*narrow-gpu-link*
	A GPU's PCIe link has fewer lanes than it could. probe reads the link as it
	finds it, and run reads it under load.

*hidden-mig-instances*
	A card has more MIG instances than CUDA shows to one process.

*power-saving*
	The CPU frequency governor makes programs slower, and their timings less
	steady.

*machine-loaded*
	Other work is using half of the CPUs or more.
; end

# A RUN

; begin findings of a run: ./dev generate writes this list
*gpu-throttled*
	In most rounds of a case, heat or its power supply slowed the GPU, or a lowered
	power limit held it below 75% of its highest clock. It is a warning where that
	kept a slower row from being judged.

*slow-gpu-link*
	Under load, a GPU's link runs at a lower generation of PCIe than it and its
	slot allow.

*work-inflation*
	In a sweep, the same work took more CPU time with more threads: they share
	cache lines, memory bandwidth or cores.

*machine-states*
	The machine changed under the run: its CPUs shared a cache for only part of it,
	other guests used the cores' other threads, or the clock moved. The message
	says what that cost.

*ranks-share-node*
	Several ranks measured on one node at once, and disturbed each other.

*rank-holds-part-of-node*
	The launcher gave this rank only some of the node's CPUs, so the results do not
	describe the whole node.

*old-blas-kernel*
	OpenBLAS chose code for an older CPU, which does not use this CPU's widest
	vector instructions.

*blas-threads-clamped*
	The BLAS used fewer threads than the case asked for. It is only info where a
	threaded build met its limit, such as Debian's 64, in the whole suite or among
	the default counts.

*blas-ignores-threads*
	A case kept more CPUs busy than it had threads, so its rate is too high for
	that count.

*slows-under-load*
	Under the axis sustain, the rate fell by a tenth or more.

*core-kinds*
	Gives an efficiency core's speed as a share of a performance core's, and says
	whether using both kinds helps.

*malloc-returns-memory*
	glibc gives large buffers back to the system when they are freed, and faults
	them in again. The fix is the setting that was measured to end that. The
	process then keeps its peak memory.

*workspace-spills*
	Some allocations did not fit the arena. The fix gives the capacity at which all
	would fit.

*streams-collide*
	Several logical streams were mapped to the same stream of the pool, so their
	kernels ran one after another. The fix names a larger pool only if that was
	measurably faster.

*streams-exceed-queues*
	More streams than the GPU has work queues were held back by that: more queues
	were faster, or the overlap stopped at their number.
	CUDA_DEVICE_MAX_CONNECTIONS sets the number of queues.

*launch-bound*
	The submitting threads spent 80% of the time or more launching kernels, so more
	streams cannot help.

*device-full*
	More streams did not help, because the GPU or the CPUs were already fully used.

*fastest-runtime*
	Names the runtime that launched tasks fastest, among those that you can use in
	your own program, or says that the fastest two do not measurably differ. One
	that ran over a tenth of its tasks inline is not ranked.

*paying-grain*
	Gives the smallest measured amount of work for which a parallel loop was
	clearly faster than a plain one.

*noisy-samples*
	The confidence interval of some medians is ±10% or wider.

*two-peaked-samples*
	The samples of a case cluster around two different speeds, which its median
	hides.

*axis-unused*
	The command has no placeholder for an axis, so all of its values run the same
	program. A placeholder that nearly matches is named.

*program-ignores-threads*
	The command had the same number of threads whatever count tbench set.
; end

# A WATCH, AND SOME RUNS

A loss counts from 15% of the CPUs that the program had work for. It is a warning
in a watch, and info in the diagnosis of a sweep.

; begin findings of a watch: ./dev generate writes this list
*fork-after-openmp*
	A forked child hangs in an OpenMP region, waiting for its parent's threads.

*hang*
	Nothing can go on: threads or processes wait for each other in a circle, or a
	forked child waits for a thread that it does not have. It names each place.

*bottleneck-stage*
	One stage of a pipeline of threads or processes is always busy, and holds the
	others back.

*takes-turns*
	Threads each work often but hardly ever at once, and no lock can be seen.

*gc-bound*
	The garbage collector of Java, Go or Python takes a quarter of the time or
	more.

*scheduler-bound*
	The tasks are so small that handing them out takes a quarter of the time or
	more.

*pickling*
	Python spends a quarter of its time or more on serialising data for its
	workers.

*process-churn*
	Half of the time or more goes to starting short-lived processes.

*slow-blas*
	The time goes to the reference BLAS, which is many times slower than an
	optimised one.

*blocked-event-loop*
	A task of asyncio sleeps in a call that stops all the other tasks too.

*gil-bound*
	Python threads wait for the GIL, so only one of them computes.

*lock-contention*
	Threads wait or spin for a lock. It names where they wait, and where the holder
	was.

*load-imbalance*
	Threads of a team or a pool wait for one that has more work.

*serial-phase*
	One thread works alone, in a program that is parallel at other times.

*tiny-regions*
	Starting and ending OpenMP regions costs much more than it should, since each
	has little work. OMP_WAIT_POLICY=passive makes that worse.

*io-bound*
	CPUs are unused while threads wait for files, pipes or sockets.

*system-time*
	The kernel takes much of the CPU time, for small reads and writes or for
	faulting the same memory in again.

*malloc-arenas*
	Threads have freed much memory that glibc's malloc keeps, in an arena for each
	of them.

*left-pinned-cpus*
	A thread has set a mask beyond the CPUs that exec *--pin* gave its process, or
	that tbench was started on.

*oversubscribed*
	More threads than the budget were runnable, in a quarter of the samples or
	more. It is only info if they were few, and were seen not to wait for each
	other.

*pinned-together*
	Busy threads share an affinity mask with too few CPUs for them, although more
	CPUs are allowed.

*thread-churn*
	The program keeps starting and ending threads instead of reusing them.

*team-per-caller*
	Each thread that calls into OpenMP gets a team of its own, which multiplies the
	number of threads.

*other-load*
	Other processes or other guests took CPU time during the run, or from the
	watched program.

*throttled*
	The cgroup used up its CPU quota, and was paused, in 5% of the quota's periods
	or more.

*two-openmp-runtimes*
	One process has loaded two OpenMP runtimes. Their teams compete for the CPUs,
	and some pairs can abort the process.

*idle-spinning*
	Threads use CPU time by spinning while they have no work, in a runtime or in a
	loop of the program's own.

*variable-had-no-effect*
	A thread variable is set that the runtime in use does not follow.

*blas-default-pool*
	OpenBLAS started its default number of threads, and they do not fit the budget.
	OPENBLAS_NUM_THREADS lowers that only if it is set before the library loads.

*cannot-tell*
	watch took too few samples to judge by, lacked permission to inspect a process,
	or could not explain much of the CPU time.
; end

# A PROFILER'S TRACE

Each is about the GPU that loses most, in the steady part of the trace.

; begin findings of a trace: ./dev generate writes this list
*straggler*
	One rank comes last to the collectives, and causes a third or more of the
	others' waiting. The message says what it did meanwhile.

*ranks-unmatched*
	The ranks' collectives cannot be matched, so it is not known which rank is
	late.

*streams-serialised*
	Streams hold each other back for 10% of the time or more. The message names the
	reason. It is a warning if they hardly overlap, unless the reason is an event
	or a kernel that fills the GPU.

*gpu-starved*
	The GPU is idle for 10% of the time or more, because the host launches too
	slowly, waits for its data loader, allocates memory or loads kernels.

*sync-bound*
	The GPU is idle because the host waits for it, as .item() does, and so cannot
	launch ahead. It is a warning from 10% of the time.

*pageable-copies*
	Copies block the host, as those with memory that is not pinned always do. It is
	a warning if they and the gaps that they cause take 10% of the time.

*exposed-communication*
	For 10% of the time or more, only kernels that communicate run.

*unexplained-gpu-idle*
	For 10% of the time or more the GPU looks idle, and the trace does not show
	why.

*no-gpu-timeline*
	The trace has no kernel or copy. The fix says how to record them.

*skipped-events*
	Some events are not valid JSON, or have no time. The figures leave them out.

*short-trace*
	A GPU has fewer than ten kernels and copies, which is too few to judge.
; end

# A COMPARISON

; begin findings of a comparison: ./dev generate writes this list
*unresolved-slowdown*
	Some rows look slower by more than the margin, but their samples do not prove
	it.

*machine-drifted*
	Some rows are slower, but the machine itself slowed down enough to explain
	that.

*rows-incomparable*
	Some rows were not judged, because their work or their unit changed, or a
	figure is below zero.

*creep*
	Some rows are slower than in the oldest baselines since their last speed-up,
	and the later baselines were already slower too.

*no-baseline*
	No baseline is an earlier run of this work on this kind of machine.

*few-baselines*
	There are fewer than five baselines, so the variation between runs is unknown.
; end

# SEE ALSO

*tbench*(1)
