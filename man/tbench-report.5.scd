tbench-report(5)

# NAME

tbench-report - the JSON that tbench writes, and its saved machines

# DESCRIPTION

Every command but exec writes reports with the same structure. Its
schema, which describes every key, is installed as share/tbench/report.schema.json.
A reader should ignore keys that it does not know. A value that tbench could not
find out is null. Every later tbench will open a report or a saved machine of
format version 1. *tbench*(1) explains the terms.

# TOP LEVEL

; begin fields of the report: ./dev generate writes this list
*format*
	Always "tbench".

*format_version*
	Always 1.

*kind*
	The command that wrote it, or trace or history. It is probe, run, watch,
	compare, trace, tune or history.

*complete*
	False if the run was interrupted.

*tbench_version*
	The release that wrote it.

*created*
	The date and time, in UTC.

*label*
	The name from *--label*.

*command*
	tbench's own arguments.

*source*
	From run, and in a kept report: its commit and branch, from the CI service's
	variables, or else from git. Null if they are not known.

*machine*
	What probe found, under the keys cpu, budget, limits, cuda, launcher, variables
	and runtimes. Null for a trace.

*findings*
	Each has an id, a severity, a message and a fix. See *tbench-findings*(7).

*settings*
	From probe: the variables that exec would set or add to. It unsets those that
	are null.

*tool_settings*
	From llama-bench: the settings that all of its rows share.

*workers*
	From probe: each worker's share of the budget.

*watch*
	From watch: the shares of the CPU time under time, their places, totals for the
	whole process tree, and figures for its threads and processes.

*watch_change*
	From compare, given two watches: where the time went instead.

*trace*
	From show, given a profiler's trace: figures for each GPU, and under steady the
	causes of its idle time.

*trace_change*
	From compare, given two traces: the kernels and operators that moved.

*run*
	From run and tune: the conditions that it ran under.

*summary*
	From run: the machine's card. Each figure has an id, a title, a value, a unit,
	an interval, and the ids of the rows that it comes from.

*recommendations*
	From run: the smallest thread and stream counts that no larger count clearly
	beats, each with its gain and that gain's interval. One with cannot_tell had
	too few rounds to be advice.

*diagnoses*
	From run and tune: a command's untimed runs, each with a watch. They give a
	recommendation its stack.

*tuning*
	From tune, and from run for a command: how to start the program.

*fleet*
	With *--fleet*: the slow, odd and silent nodes.

*hardware*
	Between different machines: the winner of each kind of work that two or more
	measured.

*for_the_money*
	With *--price*: the same for the work done for the money.

*differences*
	How the compared reports' machines differ.

*reports*
	The compared reports, with the base first.

*comparisons*
	From compare and run *--by*: a verdict on each row.

*own_best*
	Between different machines: the same, with each side at its best thread count.

*gate*
	The verdicts as one status: pass, fail or error.

*judging*
	The rules of the comparison.

*accepted*
	The ids of the rows that *--accept* let be slower. As a baseline, the report
	starts a new level for them.

*history*
	From show, given a folder: each row's points in the order of their dates, and
	its steps. Rows with steps come first.

*results*
	The rows of the cases. From compare, those of the last report compared.

*references*
	The rows of the reference workloads, by which compare tells whether the
	machine's own speed changed.
; end

# THE CARD

These are the ids in *summary*. A figure whose cases were not measured is left out.
So is a count, unless several counts were measured in at least three rounds.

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
	on the GPU.

*gpu-gemm-rate*, *gpu-memory-bandwidth*, *gpu-upload-bandwidth*
	Of the median GPU; the products are f16, of size 4096, and the copies are from
	pinned memory. The note names another GPU that is measurably slower.

# ROWS

; begin fields of results: ./dev generate writes this list
*id*
	The benchmark, then /axis=value for each axis in order of name, with / and % in
	values percent-encoded. It is the same on every machine. Some axes have a usual
	value that ids leave out, such as device=0.

*benchmark*
	The benchmark's name.

*title*
	A built-in case in words, apart from its threads and streams.

*workload_version*
	Rises when a release changes what the benchmark does. Rows of different
	versions are incomparable, unless tbench knows that the work of that case
	stayed the same.

*axes*
	The value of each axis.

*status*
	How the case ended. Only a row that is ok has samples. It is ok, skipped or
	failed.

*reason*
	Why it was skipped or failed.

*fix*
	What to do about that.

*metric*
	What the samples measure, in words.

*unit*
	The samples' unit.

*better*
	Which direction is better. It is lower or higher.

*samples*
	One value for each round. tbench recomputes the median and its interval from
	these whenever it reads a report.

*readings*
	What the machine was doing: for each kind of reading, one number for each
	sample. The samples stay raw, and comparisons adjust them.

*cpu_samples*
	Of a command: its CPU time in each round, in nanoseconds.

*memory_samples*
	Of a command: its most resident memory in each round, in bytes.

*median*
	The samples' median, for scripts.

*counters*
	Further figures, by name.

*details*
	Texts, such as a library's path.

*pair_cpus*
	From pingpong with pair=matrix: the CPUs.

*pair_medians*
	The time between the second of those CPUs and the first, then between the third
	and each of those two, and so on.
; end

# COUNTERS

A counter is the median over the rounds, unless its entry says otherwise. A row
has those that its benchmark measures. Brackets give its column in the tables.

; begin counters: ./dev generate writes this list
*allocations*
	Allocations that were timed.

*blas_threads*
	The thread count that the BLAS reported after it was set.

*bytes*
	The size of the arrays together.

*bytes_per_cudnn_handle*
	Memory that each cuDNN handle after the first adds.

*bytes_per_handle* (per handle)
	Memory that each BLAS handle after the first adds.

*bytes_per_thread* (each)
	Resident memory that each of threads_alive added.

*caller_share* (on caller)
	Chunks of parallel regions that ran on the calling thread.

*calling_threads*
	Operating-system threads that called the BLAS.

*capacity_needed*
	The arena size at which nothing would spill.

*collisions* (collisions)
	Logical streams minus the real streams that they got.

*context_switches*
	Context switches in the timed part.

*copied_bytes_per_second*
	Bytes uploaded and downloaded in a second.

*cpu_ns* (CPU)
	CPU time of the command and all its children.

*cpu_wait_share*
	Of the time that threads were ready to run, the part that they waited for a
	CPU.

*cpus_used* (host CPUs)
	CPU time over wall time.

*device_fill*
	One kernel's blocks over the blocks that the GPU can hold at once.

*faults_per_cycle* (faults)
	Page faults in one thread's cycle.

*gpu_capped*
	1 if the GPU was at its power limit in most rounds.

*gpu_clock_mhz*
	The clock of the GPU's SMs under the case's load.

*gpu_clock_share* (clock)
	The clock of the GPU's SMs under the case's load, over their highest.

*gpu_slowed*
	1 if heat or its power supply slowed the GPU in most rounds.

*gpu_watts*
	The GPU's power, which newer GPUs average over the last second.

*handles_made*
	Library handles that the stream pool made.

*hardware_queues* (queues)
	The GPU's work queues, as CUDA_DEVICE_MAX_CONNECTIONS sets them.

*idle_cpus* (idle CPUs)
	CPUs that the pool kept busy while it waited for tasks.

*inline_share* (inline)
	Tasks that ran inside the call that submitted them.

*kernel_ns*
	The mean time that one kernel executed.

*latency_ns* (latency)
	The time from launching one empty kernel to seeing it finished.

*link_generation*
	The generation of PCIe at which the GPU's link ran. The maximum over the
	rounds.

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

*overlap* (overlap)
	Kernels executing at once, averaged over the time when any is.

*p99_ns* (99th)
	The 99th percentile of the time from submit to start.

*page_faults*
	Page faults in the timed part.

*peak_gflops*
	GFLOP/s of a bare loop of fused multiply-adds on as many threads.

*peak_rss_bytes* (memory)
	The most resident memory. The maximum over the rounds.

*pinned_bytes* (pinned)
	The most overflow that a cyclic arena held across cycles.

*priority_levels*
	The priorities that the GPU's streams can have.

*real_streams*
	Streams of the pool that logical_streams were mapped to.

*repeats*
	Observations that were made again because a thread waited for a CPU. The sum
	over the rounds.

*runs_per_second* (runs/s)
	Runs of the command that all workers together finish in a second.

*serial_ns*
	The time that a plain loop takes for one parallel region's work.

*share_of_peak* (of peak)
	The rate over peak_gflops; for triad on a GPU, over its rated bandwidth.

*spilled_bytes*
	The most memory that one thread's spills held at once.

*spills* (spills)
	Requests in one thread's cycle that did not fit its arena.

*submit_share*
	The part of the time that a submitting thread spent launching.

*summary_deviation*
	The standard deviation of summary_rounds in the row's unit, from the quartiles
	if known.

*summary_rounds*
	Where another tool kept only a summary: the rounds that the row's one sample
	stands for.

*sustained_share* (of start)
	The rate in the last tenth of a sustained load, over that in the first.

*tasks*
	Tasks that were timed.

*team*
	Threads that each caller asked the BLAS for.

*threads_alive* (alive)
	Threads that were left after the callers had finished.

*threads_ran* (ran)
	Threads that took part in one matrix product.

*threads_seen* (threads seen)
	The most threads that were seen at once. The maximum over the rounds.

*throttled_share*
	Periods of the CPU quota in which the cgroup was throttled.

*wall_ns*
	The length of the timed part.
; end

# DETAILS

; begin details: ./dev generate writes this list
*best_at*
	With *--best-over*, the values at which the row was best.

*blas_kernel*
	The CPU design whose code the BLAS chose.

*blas_name*
	The BLAS's name, such as OpenBLAS.

*blas_path*
	The BLAS library that was loaded.

*blas_threading*
	How the BLAS runs threads, such as openmp.

*blas_version*
	The BLAS's version.

*command_template*
	From hyperfine: the command, with {NAME} in place of each parameter's value.

*cpus*
	The CPUs that its placement, its pair or its GPU confined the case to.

*cublas_version*
	The version of cuBLAS, where the case used it.

*cuda_version*
	The newest CUDA that the driver serves.

*gpu*
	The GPU's model.

*gpu_slowed_by*
	What last held the GPU's clocks down, in words.

*model_type*
	From llama-bench: the model's kind, size and quantisation.

*peak_isa*
	The instruction set that peak_gflops was measured with.

*peer_path*
	Whether copies to the next GPU were direct, or through the host.

*runtime_path*
	The library of the pool's runtime.

*runtime_version*
	The version of the pool's runtime.

*runtimes*
	The runtimes that a command loaded, with spaces between.
; end

# COMPARISONS

; begin fields of comparisons: ./dev generate writes this list
*id*
	The row's id.

*unit*
	The base's unit.

*base*
	The base's median.

*new*
	The new side's median, in the base's unit.

*ratio*
	The new cost over the base's. The cost is a time or the inverse of a rate, so
	above 1 is always worse. It is adjusted for the machine's readings, where the
	medians are not. Null for a change from or to zero.

*interval*
	The ratio's 95% confidence interval.

*verdict*
	How the new side compares. It is slower, faster, same, unresolved, drifted,
	incomparable, failed, skipped, missing or added.

*reason*
	Why it has that verdict.

*base_spread*
	The wider half of the base median's 95% interval, as a share of it.

*new_spread*
	The same for the new side.

*p*
	The p-value of a slowdown beyond the margin, before Holm's correction.

*detectable*
	The smallest ratio that would have been called slower nine times in ten. Null
	if none would.

*rounds_needed*
	About how many rounds would settle it.

*report*
	The new side's position in reports.

*base_id*
	With *--by*: the id of the base's row.

*node*
	With *--fleet*: the node that is judged.

*since*
	If later baselines were slower too: the date of the oldest that counts, or its
	path if another tool wrote it.

*moved*
	Of a slower command: the counters that changed beyond their noise, the largest
	change first.

*cause*
	What those counters say, in a sentence.

*margin*
	The row's own margin, as a fraction, if *--margin* gave it one.

*accepted*
	Present if *--accept* lets it be slower.

*blocks*
	Present if it keeps the gate from passing.
; end

# TUNING

; begin fields of tuning: ./dev generate writes this list
*answer*
	What to do. It is change, keep, unconfirmed, over-limits or cannot-tell.

*changed*
	True only for the answer change.

*axes*
	The value of each axis. With nothing to recommend, this and what follows are
	today's.

*env*
	Variables to set. Unset those that are null.

*workers*
	How many workers to start.

*cpus*
	The CPUs to bind them to.

*command_line*
	A POSIX shell line that starts the program as it was measured. With a server it
	is the server's, and keeps {port}.

*load_line*
	With a server: the line that loads it.

*gain*
	The gain over today's settings. Above 1 is better.

*interval*
	The gain's 95% interval.

*rounds*
	The rounds that the gain comes from.

*changes*
	What changes, in words.

*baseline*
	The given values that stand for today's.

*objective*
	A metric's name, or null for the wall time.

*trials*
	How many runs were timed.

*settings*
	How many settings there were to choose from.

*note*
	A remark on the answer.

*why*
	Why the change helps, or what limits the program.

*limits*
	The limits from *--limit*.

*candidates*
	Each setting that was tried, with its rows. In tune, the ids of the confirming
	rounds have tune.stage=confirm.
; end

# SAVED MACHINES

*tbench probe --save* writes a folder with copies of the files in /sys and /proc
that probe reads. Its subfolder named tbench holds the format version, the CPUID
registers and a description of the GPUs.

# SEE ALSO

*tbench*(1)
