//! `play` and `show`, through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::{JAILBREAK, SOKOBAN, ZELDA, command, folder_with};

const LEAVES_SCREEN: &str = "\x1b[?1049l";
const RIGHT: &str = "\x1b[C";

struct Terminal {
    child: Child,
    keyboard: File,
    /// The command's own end.
    device: File,
    output: Receiver<Vec<u8>>,
    unread: Vec<u8>,
    _folder: tempfile::TempDir,
}

impl Terminal {
    fn run(puzzle: &str, input: &str, arguments: &[&str]) -> Self {
        let keyboard = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let device =
            File::from(rustix::fs::open(ptsname(&keyboard, []).unwrap(), flags, rustix::fs::Mode::empty()).unwrap());
        tcsetwinsize(&device, Winsize { ws_row: 30, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", input.as_bytes())]);
        let [stdin, stdout, stderr] = [(); 3].map(|()| device.try_clone().unwrap());
        let mut command = command(folder.path(), arguments);
        let child = command
            .env("TERM", "xterm")
            .env("NO_COLOR", "1")
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()
            .unwrap();
        let ((sender, output), mut screen) = (channel(), keyboard.try_clone().unwrap());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self { child, keyboard, device, output, unread: Vec::new(), _folder: folder }
    }

    fn play(puzzle: &str, input: &str) -> Self {
        let mut terminal = Self::run(puzzle, input, &["play", "p.puzzle", "case.in"]);
        terminal.press("", "q quit");
        terminal
    }

    /// Waits until the text is drawn.
    #[track_caller]
    fn press(&mut self, keys: &str, text: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|window| window == text.as_bytes()) {
                self.unread.drain(..at + text.len());
                return self;
            }
            match self.output.recv_timeout(Duration::from_secs(60)) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(_) => panic!("no {text:?} in {:?}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    /// Also asserts that the terminal is as it was.
    fn end(&mut self) -> ExitStatus {
        let status = self.child.wait().unwrap();
        assert!(tcgetattr(&self.device).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON));
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn a_level_is_lost_undone_and_won() {
    let mut game = Terminal::play(ZELDA, ".Lk@#\n##L##\n##>##");
    game.press(RIGHT, "The move → is blocked:").press("", "wall -> block");
    game.press("a", "keys = 1").press("a", "The goal can no longer be reached");
    game.press("u", "moves 1").press("h", "Hint: press ↓ for `D`");
    game.press("r", "moves 0").press("ass", "The goal is reached!");
    game.press("q", LEAVES_SCREEN).press("", "Reached the goal in 3 moves: LDD");
    assert!(game.end().success());
}

#[test]
fn boxes_move_on_the_screen() {
    let mut game = Terminal::play(SOKOBAN, "#@$ .#");
    game.press("d", "0 #   @ $ . #").press("d", "0 #     @ * #").press("\x03", "Reached the goal in 2 moves: RR");
    assert!(game.end().success());
}

#[test]
fn tab_picks_a_walker_and_numbers_pick_other_moves() {
    let mut game = Terminal::play(JAILBREAK, "1\n3 4\n****\n#$$.\n****");
    game.press("\t", "walker 2 of 2").press("dd\taa", "The goal is reached!").press("q", "2:RR 1:LL");
    let choices = "input { grid 1 by 2 blank }\nquery shortest from top_left to bottom_right until n == 2\n\
        rules { var n: 0..2 = 0; move east -> choose k in 0..1, n += k; move stay -> n += 1, cost = 5 }";
    let mut game = Terminal::play(choices, "");
    game.press("d", "Pick one").press("", "2  R to cell(0, 1), n = 1").press("2", "1  stay, n = 2, costs 5");
    game.press("1", "The goal is reached!");
}

#[test]
fn the_terminal_is_restored_after_a_signal_or_a_fault() {
    let mut game = Terminal::play(ZELDA, "@.>");
    rustix::process::kill_process(rustix::process::Pid::from_child(&game.child), rustix::process::Signal::TERM)
        .unwrap();
    assert_eq!(game.press("", LEAVES_SCREEN).end().signal(), Some(15));

    let faulty =
        "input { grid 1 by 4 blank }\nrules { move east -> cost = 1 / (1 - here.col) }\nquery reachable from top_left";
    let mut game = Terminal::play(faulty, "");
    assert_eq!(game.press("d", LEAVES_SCREEN).press("", "division by zero").end().code(), Some(4));
}

#[test]
fn on_a_terminal_the_first_test_stands_in_for_the_input() {
    let mut terminal = Terminal::run(ZELDA, "", &["show", "p.puzzle"]);
    assert!(terminal.press("", "this is the test").press("", "solution = LDD").end().success());
}
