//! The stable code of every diagnostic. A released name never changes.

/// What went wrong, in the terms of the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    Test = 1,
    Usage = 2,
    Puzzle = 3,
    Input = 4,
    Limit = 5,
}

macro_rules! codes {
    (@warning error) => { false };
    (@warning warning) => { true };
    ($($failure:ident $severity:ident { $($variant:ident = $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Code { $($($variant,)*)* }

        impl Code {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            pub fn failure(self) -> Failure {
                match self { $($(Self::$variant)|* => Failure::$failure,)* }
            }

            pub fn is_warning(self) -> bool {
                match self { $($(Self::$variant)|* => codes!(@warning $severity),)* }
            }
        }
    };
}

codes! {
    Test error {
        TestFailed = "test-failed",
        MoveRefused = "move-refused",
        NoSuchMove = "no-such-move",
        GoalNotReached = "goal-not-reached",
        Counterexample = "counterexample",
    }
    Usage warning {
        SameAnswers = "same-answers",
        NotFullSize = "not-full-size",
    }
    Usage error {
        Usage = "usage",
        File = "file",
        CompileError = "compile-error",
    }
    Puzzle error {
        PuzzleEncoding = "puzzle-encoding",
        Syntax = "syntax",
        Unclosed = "unclosed",
        BadLiteral = "bad-literal",
        UnknownName = "unknown-name",
        Duplicate = "duplicate",
        Missing = "missing",
        Misplaced = "misplaced",
        Type = "type",
        Arguments = "arguments",
        Cycle = "cycle",
        CannotChange = "cannot-change",
        BadLegend = "bad-legend",
        BadVariable = "bad-variable",
        BadSearch = "bad-search",
    }
    Puzzle warning {
        UnusedThings = "unused-things",
        IdleVariable = "idle-variable",
        DeadRule = "dead-rule",
        StaleBoard = "stale-board",
        BlockedRegions = "blocked-regions",
    }
    Input error {
        InputEncoding = "input-encoding",
        InputEnded = "input-ended",
        BadField = "bad-field",
        BadSize = "bad-size",
        BadJson = "bad-json",
        UnknownSymbol = "unknown-symbol",
        RowLength = "row-length",
        OffBoard = "off-board",
        Layout = "layout",
        Overflow = "overflow",
        DivisionByZero = "division-by-zero",
        NegativeCost = "negative-cost",
        NotExactlyOne = "not-exactly-one",
        NoneAsCondition = "none-as-condition",
        UnorderedNone = "unordered-none",
        OutOfRange = "out-of-range",
        Uncountable = "uncountable",
        NeverSettles = "never-settles",
        SeveralMoves = "several-moves",
        UnknownOrder = "unknown-order",
        Circular = "circular",
        Internal = "internal",
    }
    Input warning {
        LeftOver = "left-over",
        BrokenPromise = "broken-promise",
        OutsideLimits = "outside-limits",
        EdgesDisagree = "edges-disagree",
    }
    Limit error {
        PuzzleTooLarge = "puzzle-too-large",
        TooDeep = "too-deep",
        BoardTooLarge = "board-too-large",
        PictureTooLarge = "picture-too-large",
        SlideTooLong = "slide-too-long",
        LoopTooLong = "loop-too-long",
        CannotGenerate = "cannot-generate",
        MemoryLimit = "memory-limit",
        TimeLimit = "time-limit",
        Cancelled = "cancelled",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_code_has_an_example_in_the_docs() {
        // No input is known to cause an internal fault, and no command cancels.
        let unseen = [super::Code::Internal, super::Code::Cancelled];
        for code in super::Code::ALL.iter().filter(|code| !unseen.contains(code)) {
            assert!(include_str!("../../../docs/reports.md").contains(&format!("[{}]", code.name())), "{code:?}");
        }
    }
}
