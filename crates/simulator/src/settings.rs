//! The ways to play what is not known about Dataflow. The defaults are a quick, forthcoming service.

use chrono::TimeDelta;

use crate::Latency;

/// Where paused jobs stand in a list, which Google does not document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PausedSort {
    WithLive,
    /// Among the ended jobs, by the time of the pause.
    WithEnded,
    /// After the ended jobs, as a job with no end time might.
    Last,
}

impl PausedSort {
    pub const ALL: [Self; 3] = [Self::WithLive, Self::WithEnded, Self::Last];
}

/// Which replies carry `pausable: true`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SendsPausable {
    Never,
    /// Only `JOB_VIEW_DESCRIPTION` and `JOB_VIEW_ALL`.
    InFullViews,
    OnGet,
    OnGetAndList,
}

impl SendsPausable {
    pub const ALL: [Self; 4] = [
        Self::Never,
        Self::InFullViews,
        Self::OnGet,
        Self::OnGetAndList,
    ];
}

/// What the metric `CurrentVcpuCount` says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VcpuCount {
    Current,
    /// What the job had before its pause, whether or not it has workers now.
    Stale,
    Missing,
}

impl VcpuCount {
    pub const ALL: [Self; 3] = [Self::Current, Self::Stale, Self::Missing];
}

/// How a resumed job shows that it has workers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WorkerSigns {
    pub vcpu_time_grows: bool,
    pub vcpu_count: VcpuCount,
    /// It logs "Workers have started successfully".
    pub logs_started: bool,
}

impl WorkerSigns {
    pub const NONE: Self = Self {
        vcpu_time_grows: false,
        vcpu_count: VcpuCount::Missing,
        logs_started: false,
    };
}

/// What becomes of a job that is refused machines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnShortage {
    /// An error, and FAILED.
    Fails,
    /// It stays RUNNING with only warnings and keeps asking. After an hour without workers it fails.
    Warns,
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub paused_sort: PausedSort,
    pub sends_pausable: SendsPausable,
    /// And towards a job's own limit on its run time.
    pub paused_time_counts_towards_ten_days: bool,
    pub max_page_size: usize,
    /// How long a job takes to react to an update, and then to get through PAUSING, CANCELLING or DRAINING.
    pub reaction: TimeDelta,
    pub transition: TimeDelta,
    /// How long PAUSING lasts, if not `transition`.
    pub pausing_takes: Option<TimeDelta>,
    /// How long a resumed job stays PAUSED, if not `reaction`.
    pub resuming_takes: Option<TimeDelta>,
    /// How long after its pause runs out a job is cancelled. Google says within the hour.
    pub expiry_delay: TimeDelta,
    /// Whether `requestedState` shows while a change is under way, and whether it goes afterwards.
    pub shows_requested_state: bool,
    pub clears_requested_state: bool,
    /// From RUNNING until the workers are up.
    pub workers_take: TimeDelta,
    pub worker_signs: WorkerSigns,
    /// Whether a resume logs "Starting N workers".
    pub logs_starting_workers: bool,
    pub on_shortage: OnShortage,
    /// From RUNNING until a shortage is first logged, if not `transition`.
    pub shortage_shows_after: Option<TimeDelta>,
    /// The time between the four failures of a work item, if not a quarter of `transition`.
    pub failure_gap: Option<TimeDelta>,
    /// Otherwise only the last of the four names the cause.
    pub failures_are_alike: bool,
    pub latency: Latency,
    /// How long after the time that it carries a message can be read.
    pub message_lag: TimeDelta,
    /// Whether a job that pauses itself logs "failed 4 times", as one that fails does.
    pub summarises_pauses: bool,
    pub updates_per_minute: usize,
    pub reads_per_minute: usize,
    /// Regions that lists name in `failedLocation`.
    pub failed_regions: Vec<String>,
    pub keeps_calls: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            paused_sort: PausedSort::WithLive,
            sends_pausable: SendsPausable::OnGet,
            paused_time_counts_towards_ten_days: true,
            max_page_size: 1000,
            reaction: TimeDelta::milliseconds(300),
            transition: TimeDelta::seconds(4),
            pausing_takes: None,
            resuming_takes: None,
            expiry_delay: TimeDelta::minutes(50),
            shows_requested_state: true,
            clears_requested_state: true,
            workers_take: TimeDelta::zero(),
            worker_signs: WorkerSigns {
                vcpu_time_grows: true,
                vcpu_count: VcpuCount::Current,
                logs_started: false,
            },
            logs_starting_workers: true,
            on_shortage: OnShortage::Fails,
            shortage_shows_after: None,
            failure_gap: None,
            failures_are_alike: true,
            latency: Latency::fixed(0),
            message_lag: TimeDelta::zero(),
            summarises_pauses: true,
            updates_per_minute: 60,
            reads_per_minute: 15_000,
            failed_regions: Vec::new(),
            keeps_calls: true,
        }
    }
}
