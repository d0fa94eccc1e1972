//! Gives each symbol that a grid holds a small id, in the order met.

use hashbrown::HashMap;

use crate::base::diagnostic::{Code, Diagnostic, Span, listed};
use crate::base::stop::Stop;
use crate::base::width::clamped;
use crate::compile::program::{Legend, SymbolRange};
use crate::data::board::{Symbol, Symbols};

/// Later symbols get a new id each time. They are then mostly distinct numbers, and looking them up would miss the cache.
const MAX_SHARED_IDS: usize = 1 << 13;

/// The numbers in this range have their ids in an array.
const LEAST_INDEXED: i64 = -1024;
const MAX_INDEXED: u64 = 1 << 18;

pub(super) struct Alphabet<'l> {
    legend: &'l Legend,
    pub symbols: Vec<Option<Symbol>>,
    /// The ids of ASCII characters, or of the numbers -9..246 by their low byte, where they fit a byte. Otherwise 0, the fence's.
    pub by_byte: [u8; 256],
    /// The ids of the numbers from [`LEAST_INDEXED`] on, or 0. It grows as far as the numbers that have been met.
    by_number: Vec<u32>,
    others: HashMap<Symbol, u32>,
}

impl<'l> Alphabet<'l> {
    pub fn new(legend: &'l Legend) -> Self {
        Self {
            legend,
            symbols: Symbols::RESERVED.to_vec(),
            by_byte: [0; 256],
            by_number: Vec::new(),
            others: HashMap::new(),
        }
    }

    /// `None` if the legend does not have the symbol.
    #[inline]
    pub fn id(&mut self, symbol: Symbol) -> Option<u32> {
        let byte = match symbol {
            Symbol::Char(c) => u8::try_from(c).ok().filter(u8::is_ascii),
            Symbol::Number(number) => (-9..247).contains(&number).then_some(number as u8),
        };
        match byte.map(|byte| self.by_byte[usize::from(byte)]) {
            Some(id @ 1..) => Some(id.into()),
            _ => self.rare_id(symbol, byte),
        }
    }

    /// [`Self::id`], which is quicker for numbers of every size.
    #[inline(always)]
    pub fn id_of_number(&mut self, number: i64) -> Option<u32> {
        let index = number.wrapping_sub(LEAST_INDEXED) as u64;
        match self.by_number.get(clamped(index)) {
            Some(&id @ 1..) => Some(id),
            _ => self.id_of_new_number(number, index),
        }
    }

    #[inline(never)]
    fn id_of_new_number(&mut self, number: i64, index: u64) -> Option<u32> {
        let id = self.id(Symbol::Number(number))?;
        // A small grid with a few large numbers would not repay a long array.
        if index < MAX_INDEXED.min(2048 * self.symbols.len() as u64) {
            self.by_number.resize(self.by_number.len().max(index as usize + 1), 0);
            self.by_number[index as usize] = id;
        }
        Some(id)
    }

    fn rare_id(&mut self, symbol: Symbol, byte: Option<u8>) -> Option<u32> {
        // Where hardly any symbol repeats, looking one up is wasted.
        let is_repetitive = self.symbols.len() < 8 * MAX_SHARED_IDS;
        if let Some(&id) = is_repetitive.then(|| self.others.get(&symbol)).flatten() {
            return Some(id);
        }
        self.legend.line_of(symbol)?;
        let id = self.symbols.len() as u32;
        self.symbols.push(Some(symbol));
        match byte.zip(u8::try_from(id).ok()) {
            Some((byte, id)) => self.by_byte[usize::from(byte)] = id,
            None if self.others.len() < MAX_SHARED_IDS => _ = self.others.insert(symbol, id),
            None => {}
        }
        Some(id)
    }

    pub fn unknown(&self, symbol: Symbol, at: Option<Span>) -> Stop {
        let legend = self.legend;
        let known = listed(legend.lines.iter().flat_map(|line| &line.symbols).map(SymbolRange::quoted), "and");
        let other_case = |c: char| c.to_lowercase().chain(c.to_uppercase()).find(|&other| legend.has(other));
        let hint = match symbol {
            Symbol::Char(c) if let Some(other) = other_case(c) => {
                format!("the legend has '{other}'; letter case counts")
            }
            Symbol::Char('\t') => "spaces count in this grid, and a tab has no set width; write spaces".to_owned(),
            Symbol::Char(',' | ';') => {
                "the symbols of a row stand side by side, or with spaces between them".to_owned()
            }
            Symbol::Char(c) if !c.is_ascii() => format!("this is U+{:04X}, and the legend has {known}", u32::from(c)),
            _ => format!("the legend has {known}"),
        };
        let error =
            Diagnostic::new(Code::UnknownSymbol, format!("{} is not in the legend", symbol.quoted())).hint(hint);
        at.into_iter().fold(error, |error, at| error.at(at).label(legend.span, "this legend")).into()
    }
}
