tapsets = \
	tapsets/io/block.ntp \
	tapsets/io/block_cgroup.ntp \
	tapsets/io/dentry.ntp \
	tapsets/io/dev.ntp \
	tapsets/io/inet.ntp \
	tapsets/io/ioblock.ntp \
	tapsets/io/ioscheduler.ntp \
	tapsets/io/netdev.ntp \
	tapsets/io/rdma.ntp \
	tapsets/io/socket.ntp \
	tapsets/io/tcp.ntp \
	tapsets/io/vfs.ntp \
	tapsets/linux/containers.ntp \
	tapsets/linux/irq.ntp \
	tapsets/linux/kprocess.ntp \
	tapsets/linux/lists.ntp \
	tapsets/linux/memory.ntp \
	tapsets/linux/scheduler.ntp \
	tapsets/linux/signal.ntp \
	tapsets/linux/syscalls.ntp \
	tapsets/linux/syscalls.ntpm \
	tapsets/linux/syscalls_file.ntp \
	tapsets/linux/syscalls_network.ntp \
	tapsets/linux/syscalls_numbers.ntp \
	tapsets/linux/syscalls_other.ntp \
	tapsets/linux/syscalls_process.ntp \
	tapsets/linux/syscalls_text.ntp \
	tapsets/linux/syscalls_wait.ntp \
	tapsets/linux/target_set.ntp \
	tapsets/linux/task.ntp \
	tapsets/linux/task.ntpm \
	tapsets/linux/task_usage.ntp \
	tapsets/linux/ticks.ntp \
	tapsets/nvme/nvme.ntp \
	tapsets/nvme/nvme.ntpm \
	tapsets/nvme/nvme_advice.ntpm \
	tapsets/nvme/nvme_host.ntp \
	tapsets/nvme/nvme_host_survey.ntp \
	tapsets/nvme/nvme_rdma_host.ntp \
	tapsets/nvme/nvme_rdma_target.ntp \
	tapsets/nvme/nvme_status.ntpm \
	tapsets/nvme/nvme_target.ntp \
	tapsets/nvme/nvme_tcp_host.ntp \
	tapsets/nvme/nvme_tcp_target.ntp \
	tapsets/nvme/spdk.ntpm \
	tapsets/nvme/spdk_rdma_host.ntp \
	tapsets/nvme/spdk_rdma_target.ntp \
	tapsets/nvme/spdk_tcp_host.ntp \
	tapsets/nvme/spdk_tcp_target.ntp \
	tapsets/std/ansi.ntp \
	tapsets/std/argv.ntp \
	tapsets/std/calls.ntpm \
	tapsets/std/context.ntp \
	tapsets/std/early.ntp \
	tapsets/std/errno.ntp \
	tapsets/std/indent.ntp \
	tapsets/std/process_points.ntp \
	tapsets/std/queue_stats.ntp \
	tapsets/std/session.ntp \
	tapsets/std/stopwatch.ntp \
	tapsets/std/strings.ntp \
	tapsets/std/symbols.ntp \
	tapsets/std/this.ntp \
	tapsets/std/this.ntpm \
	tapsets/std/time.ntp \
	tapsets/std/timezone.ntp \
	tapsets/std/types.ntpm

nobase_dist_pkgdata_DATA = $(tapsets)

# Beside the manual, which links to it.
nobase_dist_doc_DATA = tapsets/nvme/README.md
