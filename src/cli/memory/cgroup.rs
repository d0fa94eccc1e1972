//! The memory limit of a process's control group, in version 1 or 2.

use std::path::Path;

use procfs::ProcessCGroup;
use procfs::process::{MountInfo, Process};

/// The least limit of the group and of those above it.
pub(super) fn memory_limit(process: &Process) -> Option<u64> {
    let (groups, mounts) = (process.cgroups().ok()?.0, process.mountinfo().ok()?.0);
    groups.iter().flat_map(|group| mounts.iter().filter_map(|mount| limit_in(mount, group))).min()
}

fn limit_in(mount: &MountInfo, group: &ProcessCGroup) -> Option<u64> {
    let files: &[&str] = match mount.fs_type.as_str() {
        // Above `memory.high` a process is not ended, but is slowed until it seems to hang.
        "cgroup2" if group.hierarchy == 0 => &["memory.max", "memory.high"],
        "cgroup" if group.controllers.iter().any(|name| name == "memory") => &["memory.limit_in_bytes"],
        _ => return None,
    };
    // A container mounts only its own part of the hierarchy.
    let below_mount = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
    let paths =
        below_mount.ancestors().flat_map(|it| files.iter().map(move |file| mount.mount_point.join(it).join(file)));
    paths.filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok()).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The limit of a mock process that is in this group, with a hierarchy of this type mounted from `root`.
    fn limit(group: &str, (root, kind): (&str, &str), files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        let mount = format!("40 36 0:36 {root} {} rw,relatime - {kind} cgroup rw\n", folder.path().display());
        for (name, text) in [("1/cgroup", group), ("1/mountinfo", &mount)].iter().chain(files) {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        memory_limit(&Process::new_with_root(folder.path().join("1")).unwrap())
    }

    #[test]
    fn version_2_takes_the_least_limit_on_the_way_up() {
        let files = [("a/memory.max", "300\n"), ("a/b/memory.max", "max\n"), ("a/b/c/memory.max", "500\n")];
        assert_eq!(limit("0::/a/b/c\n", ("/", "cgroup2"), &files), Some(300));
        assert_eq!(limit("0::/other\n", ("/", "cgroup2"), &files), None);
        assert_eq!(limit("0::/\n", ("/", "cgroup2"), &[("memory.max", "700\n")]), Some(700));
        assert_eq!(limit("0::/\n", ("/", "cgroup2"), &[("memory.max", "700\n"), ("memory.high", "600\n")]), Some(600));
    }

    #[test]
    fn version_1_is_read_on_a_host_and_in_a_container() {
        let (group, file) = ("5:cpu:/other\n4:memory:/docker/x\n", "memory.limit_in_bytes");
        assert_eq!(limit(group, ("/", "cgroup"), &[(&format!("docker/x/{file}"), "300\n")]), Some(300));
        assert_eq!(limit(group, ("/docker/x", "cgroup"), &[(file, "500\n")]), Some(500));
    }
}
