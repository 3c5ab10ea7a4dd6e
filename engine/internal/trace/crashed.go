package trace

// Crashed is the reason given for a task whose process died.
const Crashed = "reins ended while the task was running"
