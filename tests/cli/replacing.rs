//! What a file keeps when `fmt` or `show --output` replaces it.

use std::fs::{File, Permissions, read_dir, read_to_string, set_permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::{command_after, finish, folder_with, run_in};

const NOBODY: u32 = 65534;

fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Permissions do not bind root, so it runs the command as another user.
fn format_unprivileged(folder: &Path) -> Option<i32> {
    // That user may be barred from the folders above the binary.
    let mut command = Command::new("/proc/self/fd/0");
    command.stdin(File::open(env!("CARGO_BIN_EXE_gridwright")).unwrap()).current_dir(folder).args(["fmt", "p.puzzle"]);
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.status().unwrap().code()
}

#[test]
fn hard_links_and_the_owner_are_kept() {
    for (before, after) in [("query      1", "query 1\n"), ("query 1+1", "query 1 + 1\n")] {
        let folder = folder_with(&[("linked.puzzle", before.as_bytes()), ("owned.puzzle", before.as_bytes())]);
        let [linked, other, owned] = ["linked.puzzle", "other", "owned.puzzle"].map(|name| folder.path().join(name));
        std::fs::hard_link(linked, &other).unwrap();
        chown(&owned, is_root().then_some(NOBODY), is_root().then_some(NOBODY)).unwrap();
        let owner = || owned.metadata().map(|it| (it.uid(), it.gid())).unwrap();
        let owner_before = owner();
        run_in(folder.path(), &["fmt", "."], b"").prints("");
        assert_eq!([read_to_string(other).unwrap(), read_to_string(&owned).unwrap()], [after; 2]);
        assert_eq!((owner(), read_dir(folder.path()).unwrap().count()), (owner_before, 3));
    }
}

#[test]
fn a_writable_file_is_rewritten_in_any_folder_and_keeps_its_owner() {
    for folder_mode in [0o555, 0o777] {
        let folder = folder_with(&[("p.puzzle", b"query  1")]);
        let file = folder.path().join("p.puzzle");
        let owner = file.metadata().unwrap().uid();
        set_permissions(&file, Permissions::from_mode(0o666)).unwrap();
        set_permissions(folder.path(), Permissions::from_mode(folder_mode)).unwrap();
        let status = format_unprivileged(folder.path());
        set_permissions(folder.path(), Permissions::from_mode(0o700)).unwrap();
        assert_eq!((status, read_to_string(&file).unwrap().as_str()), (Some(0), "query 1\n"));
        assert_eq!((file.metadata().unwrap().uid(), read_dir(folder.path()).unwrap().count()), (owner, 1));
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_text() {
    // The limit is 512 or 1024 bytes, by the shell. One text outgrows it, and one is over it already.
    for text in [format!("query 1{}", "+1".repeat(400)), "query  1\n".repeat(400)] {
        for has_link in [false, true] {
            let folder = folder_with(&[("p.puzzle", text.as_bytes())]);
            let file = folder.path().join("p.puzzle");
            if has_link {
                std::fs::hard_link(&file, folder.path().join("other")).unwrap();
            }
            let mut command = command_after("trap '' XFSZ; ulimit -f 1", folder.path(), &["fmt", "p.puzzle"]);
            finish(&mut command, b"").reports(2, &["cannot write `p.puzzle`"]);
            assert_eq!(read_to_string(file).unwrap(), text);
            assert_eq!(read_dir(folder.path()).unwrap().count(), 1 + usize::from(has_link));
        }
    }
}
