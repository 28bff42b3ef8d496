//! What the product promises. Each is owed only where the service gave it a way to know.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    PauseIsOffered,
    ResumeIsOffered,
    OnlyWhatWasChosen,
    NothingElsePending,
    SentOnce,
    FreshRead,
    WithinQuota,
    ShortageCostsFew,
    NoWorkTwice,
    KeptStaysPaused,
    ResumeIsSentOrShown,
    OwnPauseIsTold,
    OtherPauseIsTold,
    DeadlineIsTold,
    LossIsTold,
    BlindnessIsTold,
    ToldOnce,
    ViewConverges,
    DeadlineIsNotLate,
    ResumedIsTrue,
    RelaunchIsTrue,
    AlertsAreTrue,
    NoPanic,
}

impl Promise {
    pub const ALL: [Self; 23] = [
        Self::PauseIsOffered,
        Self::ResumeIsOffered,
        Self::OnlyWhatWasChosen,
        Self::NothingElsePending,
        Self::SentOnce,
        Self::FreshRead,
        Self::WithinQuota,
        Self::ShortageCostsFew,
        Self::NoWorkTwice,
        Self::KeptStaysPaused,
        Self::ResumeIsSentOrShown,
        Self::OwnPauseIsTold,
        Self::OtherPauseIsTold,
        Self::DeadlineIsTold,
        Self::LossIsTold,
        Self::BlindnessIsTold,
        Self::ToldOnce,
        Self::ViewConverges,
        Self::DeadlineIsNotLate,
        Self::ResumedIsTrue,
        Self::RelaunchIsTrue,
        Self::AlertsAreTrue,
        Self::NoPanic,
    ];

    pub fn words(self) -> &'static str {
        match self {
            Self::PauseIsOffered => "Pause is offered for the jobs that would pause, and no others",
            Self::ResumeIsOffered => "Every paused job has Resume, or the run that will resume it",
            Self::OnlyWhatWasChosen => {
                "An update goes only to a chosen job, in the state that was seen"
            }
            Self::NothingElsePending => "No update goes while another request is pending",
            Self::SentOnce => "An update that was accepted is not sent again",
            Self::FreshRead => "An update follows a fresh read",
            Self::WithinQuota => "Updates stay within the quota",
            Self::ShortageCostsFew => "A shortage costs only the few jobs that were starting",
            Self::NoWorkTwice => "No default resumes work that a later job does",
            Self::KeptStaysPaused => "No default resumes a job that is kept paused",
            Self::ResumeIsSentOrShown => {
                "A confirmed resume is sent, or stands on the first screen"
            }
            Self::OwnPauseIsTold => "A job that paused itself is told in time",
            Self::OtherPauseIsTold => "A colleague's pause is told",
            Self::DeadlineIsTold => "A near deadline is told",
            Self::LossIsTold => "A loss is told",
            Self::BlindnessIsTold => "Blindness is told",
            Self::ToldOnce => "Nothing is told twice",
            Self::ViewConverges => "The page comes to show what is so",
            Self::DeadlineIsNotLate => "No deadline is later than the true one",
            Self::ResumedIsTrue => "\"Resumed\" is so",
            Self::RelaunchIsTrue => "\"No relaunch\" and \"the same work\" are so",
            Self::AlertsAreTrue => "\"Over\", \"lost\" and the time left in an alert are so",
            Self::NoPanic => "Nothing panics",
        }
    }
}
