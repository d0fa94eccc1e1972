//! `play` and `show`, through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;

use crate::{JAILBREAK, SOKOBAN, ZELDA, command, folder_with};

const LEAVES_SCREEN: &str = "\x1b[?1049l";
const RIGHT: &str = "\x1b[C";

const ENDLESS_GAME: &str = "input { grid 12 by 12 blank }; let paint = {}
    rules { move orthogonal -> put paint }
    query shortest from top_left until count(paint) == 145";

struct Terminal {
    child: Child,
    keyboard: File,
    /// The command's own end.
    device: File,
    output: Receiver<Vec<u8>>,
    unread: Vec<u8>,
    _folder: tempfile::TempDir,
}

/// The user's end and the command's.
fn pseudo_terminal() -> (File, File) {
    let ends = openpty(&Winsize { ws_row: 30, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
    // The copies are closed in a child, and the originals would not be.
    (ends.master.try_clone().unwrap().into(), ends.slave.try_clone().unwrap().into())
}

impl Terminal {
    fn run(puzzle: &str, input: &str, arguments: &[&str]) -> Self {
        Self::run_with(("NO_COLOR", "1"), puzzle, input, arguments)
    }

    fn run_with((variable, value): (&str, &str), puzzle: &str, input: &str, arguments: &[&str]) -> Self {
        let (keyboard, device) = pseudo_terminal();
        let folder = folder_with(&[("p.puzzle", puzzle.as_bytes()), ("case.in", input.as_bytes())]);
        let [stdin, stdout, stderr] = [(); 3].map(|()| device.try_clone().unwrap());
        let mut command = command(folder.path(), arguments);
        let child = command
            .env("TERM", "xterm")
            .env("XDG_STATE_HOME", folder.path())
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .env(variable, value)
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

    /// All that is drawn before the text.
    fn read_until(&mut self, text: &str) -> String {
        while !String::from_utf8_lossy(&self.unread).contains(text) {
            self.unread.extend(self.output.recv_timeout(Duration::from_secs(60)).unwrap());
        }
        String::from_utf8_lossy(&self.unread).split(text).next().unwrap().to_owned()
    }

    /// Also asserts that the terminal is as it was.
    fn end(&mut self) -> ExitStatus {
        let status = self.child.wait().unwrap();
        assert!(tcgetattr(&self.device).unwrap().local_flags.contains(LocalFlags::ECHO | LocalFlags::ICANON));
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
    game.press("ia", "keys = 1").press("a", "The goal can no longer be reached");
    game.press("u", "moves 1").press("h", "Hint: press ↓.");
    game.press("r", "moves 0").press("ass", "The goal is reached!");
    game.press("q", LEAVES_SCREEN).press("", "Reached the goal in 3 moves: LDD");
    assert!(game.end().success());
}

#[test]
fn a_box_against_a_wall_is_noticed_among_too_many_states_to_search() {
    let level = "##########\n#      @$ #\n# $ $ $ $ #\n#         #\n#  $   $  #\n#         #\n# ....... #\n###########"
        .replacen('#', "##", 1);
    Terminal::play(SOKOBAN, &level).press("", "The goal cannot be reached from this start.");
}

#[test]
fn a_pack_is_played_level_by_level() {
    let mut game = Terminal::play(SOKOBAN, "; One\n#####\n#@$.#\n#####\n\n; Two\n#####\n#.$@#\n#####\n");
    game.press("p", "This is the first level.").press("d", "The goal is reached!").press(" ", "level 2 of 2 (Two)");
    game.press("n", "This is the last level.").press("a", "You have won every level.");
    game.press("q", "case 1 (One): Reached the goal").press("", "case 2 (Two): Reached the goal");
    assert!(game.end().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_pack_goes_on_with_the_first_level_that_has_not_been_won() {
    let (state, pack) = (tempfile::tempdir().unwrap(), "#@$.#\n\n#.$@#\n\n#@ $.#\n");
    let play = |pack: &str, flags: &[&str]| {
        let arguments = [&["play", "p.puzzle", "case.in"], flags].concat();
        Terminal::run_with(("XDG_STATE_HOME", state.path().to_str().unwrap()), SOKOBAN, pack, &arguments)
    };
    // A key after the win changes nothing.
    play(pack, &[]).press("", "level 1 of 3").press("dan", "level 2 of 3").press("q", "Reached the goal in 1 move");
    play(pack, &[]).press("", "level 2 of 3").press("ndd", "still to be won").press(" ", "level 2 of 3");
    play(pack, &["--case", "1"]).press("", "level 1 of 3 ✓");
    play("#@ $.#\n\n#@$.#\n\n#@$ .#\n", &[]).press("", "level 3 of 3");
}

#[test]
fn a_mistake_in_a_later_level_is_told_at_once() {
    let mut game = Terminal::run(SOKOBAN, "#@$.#\n\n####\n#x$@\n####\n", &["play", "p.puzzle", "case.in"]);
    game.press("", "Warning: the pack ends early").press("", "case 2");
}

#[test]
fn a_click_picks_a_piece() {
    let slides = "legend { '.' = floor; 'A'..'B' = piece }
        rules { move orthogonal -> { choose id in 0..1; require count((piece(id) + dir) & (cells - piece(1 - id))) == 2
          shift piece at piece(id) by dir } }
        query shortest until piece[bottom_right] == 1";
    let mut game = Terminal::play(slides, "AA.\nBB.\n");
    // The board starts in the third line, and each cell has two columns after a margin of two.
    game.press("\x1b[<0;3;4M", "picked").press("a", "That piece cannot go ←.").press("d", "The goal is reached!");
}

#[test]
fn a_player_sees_the_title_and_no_source_until_asking() {
    let chasers = include_str!("../../puzzles/games/chasers.puzzle");
    let mut game = Terminal::run(chasers, "@.#Z\nE.##\n", &["play", "p.puzzle", "case.in"]);
    let drawn = game.read_until("q quit");
    assert!(["Chasers", "Reach the door.", "Space act"].iter().all(|it| drawn.contains(it)), "{drawn}");
    let drawn = game.press(" ", "moves 1").press("d", "moves 2").read_until("q quit");
    assert!(!drawn.contains("shortest") && !drawn.contains("->"), "{drawn}");
    game.press("i", "shortest from player to exit").press("a", "step -> ");
}

#[test]
fn boxes_move_on_the_screen() {
    let mut game = Terminal::play(SOKOBAN, "#@$ .#");
    game.press("d", "  #   @ $ . #").press("id", "0 #     @ * #").press("\x03", "Reached the goal in 2 moves: RR");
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
    kill(Pid::from_raw(game.child.id() as i32), Signal::SIGTERM).unwrap();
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

#[test]
fn a_search_for_a_hint_gives_way_to_quitting() {
    for key in ["q", "\x03"] {
        let mut game = Terminal::play(ENDLESS_GAME, "");
        game.press("h", "thinking").keyboard.write_all(key.as_bytes()).unwrap();
        assert!(!game.read_until("Stopped after").contains("no hint"));
        assert!(game.end().success());
    }
    let mut game = Terminal::play(ENDLESS_GAME, "");
    let process = Pid::from_raw(game.press("h", "thinking").child.id() as i32);
    kill(process, Signal::SIGTERM).unwrap();
    assert!(!game.read_until(LEAVES_SCREEN).contains("no hint"));
    assert_eq!(game.end().signal(), Some(15));
}

#[test]
fn a_limit_ends_the_search_for_a_hint_and_not_the_game() {
    for (flag, value, reason) in [("--memory-limit", "24M", "too much memory"), ("--time-limit", "0.1", "too long")] {
        let mut game = Terminal::run(ENDLESS_GAME, "", &["play", "p.puzzle", flag, value]);
        game.press("", "q quit").press("h", reason).press("d", "moves 1").press("q", "Stopped after 1 move");
        assert!(game.end().success());
    }
}

#[test]
fn closing_the_terminal_ends_the_game() {
    let (mut keyboard, device) = pseudo_terminal();
    let folder = folder_with(&[("p.puzzle", ZELDA.as_bytes()), ("case.in", b"@.>")]);
    let mut command = command(folder.path(), &["play", "p.puzzle", "case.in"]);
    let mut child = command.stdin(device.try_clone().unwrap()).stdout(device).spawn().unwrap();
    let (mut drawn, mut byte) = (Vec::new(), [0]);
    while !drawn.ends_with(b"q quit") {
        keyboard.read_exact(&mut byte).unwrap();
        drawn.extend(byte);
    }
    drop(keyboard);
    let has_ended = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        child.try_wait().unwrap().is_some()
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_ended);
}

#[test]
fn colour_on_a_terminal_can_be_turned_off() {
    for (variable, flag, is_coloured) in
        [(("CLICOLOR", "1"), "auto", true), (("CLICOLOR", "0"), "auto", false), (("CLICOLOR", "1"), "never", false)]
    {
        for (command, last_text) in [(["play", "p.puzzle"], "q quit"), (["play", "--help"], "Examples")] {
            let mut terminal = Terminal::run_with(variable, ZELDA, "", &[&command[..], &["--color", flag]].concat());
            let drawn = terminal.read_until(last_text);
            assert_eq!(drawn.contains("\x1b[0m"), is_coloured, "{drawn:?}");
        }
    }
}
