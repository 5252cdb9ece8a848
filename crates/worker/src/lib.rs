//! Runs jq filters and scripts in a process that can be killed.
