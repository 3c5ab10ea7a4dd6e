package term

// ClaimNotices does nothing, as a console on Windows takes no lock.
func ClaimNotices(bool) {}

// NoticesClaimed is false for the same reason.
func NoticesClaimed() bool { return false }
