tbench-report(5)

# NAME

tbench-report - the JSON that tbench writes, and its saved machines

# DESCRIPTION

probe, run, watch and compare all write reports with the same structure. Its
schema, which lists every key, is installed as share/tbench/report.schema.json.
A reader should ignore keys that it does not know. A value that tbench could not
find out is null. Every later tbench will open a report or a saved machine of
format version 1. *tbench*(1) explains the terms.

# TOP LEVEL

*format*, *format_version*, *kind*
	"tbench", 1, and the command that wrote it, or "trace".

*complete*
	False if the run was interrupted.

*machine*
	What probe found, under the keys cpu, budget, limits, cuda, launcher,
	variables and runtimes. It is null for a trace.

*results*, *references*
	The rows of the cases, and the rows of the reference workloads. compare uses
	the latter to tell whether the machine's own speed changed.

*findings*
	Each has an id, a severity, a message and a fix. See *tbench-findings*(7).

*run*, *recommendations*
	From run: the conditions that it ran under, and the smallest thread and
	stream counts that no larger count clearly beats, each with its gain and the
	interval of that gain. One with *cannot_tell* had too few rounds to be advice.

*summary*
	From run: the machine's card. Each figure has an id from THE CARD, a title, a
	value, a unit, an interval, and the ids of the rows that it comes from.

*settings*, *workers*
	From probe: the variables that exec would set or add to, and each worker's share of
	the budget.

*watch*
	From watch: the shares of the CPU time under *time*, their *places*, totals
	for the whole process tree, and figures for its threads and its processes.

*tuning*
	From tune, and from run for a command: the one *answer*, which is change,
	keep, unconfirmed, over-limits or cannot-tell. *command_line* starts the
	program as it was measured, *axes*, *env*, *workers* and *cpus* are its parts,
	and *gain* and *interval* are over today's settings. *candidates* gives the
	rows of each setting. In tune, the ids of the confirming rounds have
	tune.stage=confirm.

*diagnoses*
	From run and tune, for a command: its untimed runs, each with a *watch*. They give a
	recommendation its *stack*.

*trace*
	From show, given a profiler's trace: figures for each GPU, and under *steady*
	the causes of its idle time.

*comparisons*, *gate*, *differences*, *reports*, *fleet*
	From compare and run --by. The gate's status is pass, fail or error. In a
	report from compare, *results* holds the rows of the last report compared.

# THE CARD

A figure whose cases were not measured is left out. So is a count, unless several
counts were measured in at least four rounds.

*compute-threads*, *memory-threads*
	The threads that pay for gemm at its largest f32 size, and for triad.

*gemm-rate*, *memory-bandwidth*
	The best median of each of those two curves.

*memory-latency*, *remote-memory-latency*
	From chase, beyond the caches.

*task-launch-*_POOL_, *wake-up-*_POOL_
	From launch's chain and from wake, for each pool that users can deploy, at
	the count of threads nearest to the budget.

*parallel-region-*_POOL_
	What a region of forkjoin took beyond its work, at the smallest grain at which
	it really forked.

*smallest-work-*_POOL_
	The length of a loop from which n threads are faster than one: the region's
	cost times n / (n - 1). If the threads have been idle, add the wake-up.

*core-to-core-*_PAIR_
	From pingpong, for each value of its axis pair that the machine has.

*cpu-streams*, *gpu-streams*
	The streams that pay for spinning kernels on the CPU, and for small products
	on the first GPU.

*gpu-gemm-rate*, *gpu-memory-bandwidth*, *gpu-upload-bandwidth*
	Of the first GPU; the products are f16, of size 4096, and the copies are from
	pinned memory. The note names another GPU that is measurably slower.

# ROWS

*id*
	The benchmark, then /axis=value for each axis in order of name, with / and %
	in values percent-encoded. Some axes have a usual value that ids leave out,
	such as device=0. A variable from --env is called env._NAME_ if an axis of
	the benchmark, or threads, placement or workers, has the same name.

*title*
	A built-in case in words, apart from its threads and streams.

*workload_version*
	A number that rises when a release of tbench changes what the benchmark
	does. Rows of different versions are incomparable, unless tbench knows that
	the work of that case stayed the same.

*status*
	ok, skipped or failed. The last two have a reason and no samples.

*samples*
	One value for each round. tbench recomputes the median and its interval from
	these whenever it reads a report.

*counters*
	Further figures, listed under COUNTERS.

*details*
	Texts, such as the library's path, listed under DETAILS.

*pair_cpus*, *pair_medians*
	From pingpong with pair=matrix: the CPUs, and the time between the second and
	the first, then between the third and each of those two, and so on.

# COUNTERS

A counter is the median over the rounds, unless its entry says otherwise. A row
has those that its benchmark measures.

*allocations*
	Allocations that were timed.

*blas_threads*
	The thread count that the BLAS reported after it was set.

*bytes*
	The size of the arrays together.

*bytes_per_cudnn_handle*
	Memory that each cuDNN handle after the first adds.

*bytes_per_handle*
	Memory that each BLAS handle after the first adds. Its column is "per handle".

*bytes_per_thread*
	Resident memory that each of those threads added. Its column is "each".

*caller_share*
	Chunks of parallel regions that ran on the calling thread. Its column is "on
	caller".

*calling_threads*
	Operating-system threads that called the BLAS.

*capacity_needed*
	The arena size at which nothing would spill.

*collisions*
	Logical streams minus the real streams that they got. Its column is
	"collisions".

*context_switches*
	Context switches in the timed part.

*copied_bytes_per_second*
	Bytes uploaded and downloaded in a second.

*cpu_ns*
	CPU time of the command and all its children. Its column is "CPU".

*cpu_wait_share*
	Of the time that threads were ready to run, the part that they waited for a
	CPU.

*cpus_used*
	CPU time over wall time. Its column is "host CPUs".

*device_fill*
	One kernel's blocks over the blocks that the GPU can hold at once.

*faults_per_cycle*
	Page faults in one thread's cycle. Its column is "faults".

*gpu_capped*
	1 if the GPU was at its power limit in most rounds.

*gpu_clock_mhz*
	The clock of the GPU's SMs under the case's load.

*gpu_clock_share*
	The clock of the GPU's SMs under the case's load, over their highest. Its
	column is "clock".

*gpu_slowed*
	1 if heat or its power supply slowed the GPU in most rounds.

*gpu_watts*
	The GPU's power, which newer GPUs average over the last second.

*handles_made*
	Library handles that the stream pool made.

*hardware_queues*
	The GPU's work queues, as CUDA_DEVICE_MAX_CONNECTIONS sets them. Its column is
	"queues".

*idle_cpus*
	CPUs that the pool kept busy while it waited for tasks. Its column is "idle
	CPUs".

*inline_share*
	Tasks that ran inside the call that submitted them. Its column is "inline".

*kernel_ns*
	The mean time that one kernel executed.

*latency_ns*
	The time from launching one empty kernel to seeing it finished. Its column is
	"latency".

*link_generation*
	The generation of PCIe at which that link ran. The maximum over the rounds.

*link_width*
	The lanes of the GPU's PCIe link under the case's load. The maximum over the
	rounds.

*logical_streams*
	Stream ids that all threads used together.

*longest_wait_share*
	The part of the timed part that the most delayed thread waited for a CPU.

*one_off_bytes*
	Memory that the first BLAS handle takes beyond bytes_per_handle.

*other_gpu_processes*
	Other processes that had a context on the GPU.

*overlap*
	Kernels executing at once, averaged over the time when any is. Its column is
	"overlap".

*p99_ns*
	The 99th percentile of the time from submit to start. Its column is "99th".

*page_faults*
	Page faults in the timed part.

*peak_gflops*
	GFLOP/s of a bare loop of fused multiply-adds on as many threads.

*peak_rss_bytes*
	The most resident memory. The maximum over the rounds. Its column is "memory".

*pinned_bytes*
	The most overflow that a cyclic arena held across cycles. Its column is
	"pinned".

*priority_levels*
	The priorities that the GPU's streams can have.

*real_streams*
	Streams of the pool that those ids were mapped to.

*repeats*
	Observations that were made again because a thread waited for a CPU. The sum
	over the rounds.

*runs_per_second*
	Runs of the command that all workers together finish in a second. Its column
	is "runs/s".

*serial_ns*
	The time that a plain loop takes for one parallel region's work.

*share_of_peak*
	The rate over peak_gflops; for triad on a GPU, over its rated bandwidth. Its
	column is "of peak".

*spilled_bytes*
	The most memory that one thread's spills held at once.

*spills*
	Requests in one thread's cycle that did not fit its arena. Its column is
	"spills".

*submit_share*
	The part of the time that a submitting thread spent launching.

*summary_deviation*
	The standard deviation of those rounds in the row's unit, from the quartiles
	if known.

*summary_rounds*
	Where another tool kept only a summary: the rounds that the row's one sample
	stands for.

*sustained_share*
	The rate in the last tenth of a sustained load, over that in the first. Its
	column is "of start".

*tasks*
	Tasks that were timed.

*team*
	Threads that each caller asked the BLAS for.

*threads_alive*
	Threads that were left after the callers had finished. Its column is "alive".

*threads_ran*
	Threads that took part in one matrix product. Its column is "ran".

*threads_seen*
	The most threads that were seen at once. The maximum over the rounds. Its
	column is "threads seen".

*throttled_share*
	Periods of the CPU quota in which the cgroup was throttled.

*wall_ns*
	The length of the timed part.

# DETAILS

*cpus*
	The CPUs that its placement, its pair or its GPU confined the case to.

*runtime_path*
	The library of the pool's runtime.

*runtime_version*
	The version of the pool's runtime.

*blas_path*
	The BLAS library that was loaded.

*blas_name*
	Its maker's name for it, such as OpenBLAS.

*blas_version*
	Its version.

*blas_threading*
	How it was built to run threads, such as openmp.

*blas_kernel*
	The CPU design whose code it chose.

*peak_isa*
	The instruction set that peak_gflops was measured with.

*gpu*
	The GPU's model.

*cuda_version*
	The newest CUDA that the driver serves.

*cublas_version*
	The version of cuBLAS, where the case used it.

*gpu_slowed_by*
	What last held the GPU's clocks down, in words.

*peer_path*
	Whether copies to the next GPU were direct, or through the host.

*runtimes*
	The runtimes that a command loaded, with spaces between.

*best_at*
	With --best-over, the values at which the row was best.

*command_template*
	From hyperfine: the command, with {NAME} in place of each parameter's value.

# COMPARISONS

*base*, *new*
	The medians of the two sides, both in the base's unit.

*ratio*, *interval*
	The new cost divided by the base's, and the 95% confidence interval of that
	ratio. The cost is a time or the inverse of a rate, so above 1 is always
	worse.

*verdict*
	slower, faster, same, unresolved, drifted, incomparable, failed, skipped,
	missing or added.

# SAVED MACHINES

*tbench probe --save* writes a folder with copies of the files in /sys and /proc
that probe reads. Its subfolder named tbench holds the format version, the CPUID
registers and a description of the GPUs.

# SEE ALSO

*tbench*(1)
