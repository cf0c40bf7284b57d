//! Matches a tree with the cheapest means that it allows, and counts the steps.

use fancy_regex::{Assertion, Expr, LookAround, RegexBuilder};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::{start, syntax};
use regex_syntax::hir::ClassUnicode;

use super::spelling::{Alphabet, Reading, Spelling, class};
use super::syntax::{children, is_regular, sequence, unrolled};

/// Takes that many steps, and answers whether there were that many.
pub(crate) type Spend<'a> = &'a dyn Fn(u64) -> bool;

/// The most atoms in a pattern that is compiled, with each counted repetition written out.
const MOST_ATOMS: u64 = 100_000;
/// What a lazy automaton may keep of the states that it has met, beside a share for each atom.
const STATE_BYTES: usize = 256 << 10;
/// `fancy-regex` does not say how far it backtracked, so a match is tried under each of these limits
/// in turn, and is charged for those that it needed.
const BACKTRACK_LIMITS: [usize; 6] = [64, 512, 4096, 16_384, 65_536, 262_144];

const START: &Expr = &Expr::Assertion(Assertion::StartText);
const END: &Expr = &Expr::Assertion(Assertion::EndText);

/// A pattern as conditions that must all hold. A lookaround at an anchor is a condition of its own,
/// so `^(?=.*\d)(?!-).{8,}$` is three matches in linear time.
pub(super) struct Matcher {
    /// Each with whether it must match.
    conditions: Vec<(bool, Engine)>,
    /// The most memory that it has had.
    pub(super) bytes: usize,
    /// Whether the steps of compiling it have been charged.
    is_paid_for: bool,
}

enum Engine {
    Runs(Vec<Run>),
    Automaton(Box<Automaton>),
    Backtracker(Box<Backtracker>),
}

impl Matcher {
    pub(super) fn new(tree: &Expr, reading: Reading) -> Option<Self> {
        use LookAround::{LookAhead, LookAheadNeg, LookBehind, LookBehindNeg};
        let mut rest: Vec<&Expr> = sequence(tree).iter().collect();
        let mut conditions = Vec::new();
        let mut require = |must_match, parts: &[&Expr]| {
            let reading = if must_match { reading } else { reading.negated() };
            Engine::new(parts, reading).map(|engine| conditions.push((must_match, engine)))
        };
        // A backreference needs the groups of the whole pattern.
        if !has(tree, &|it| matches!(it, Expr::Backref { .. })) {
            while let [first, Expr::LookAround(ahead, kind @ (LookAhead | LookAheadNeg)), ..] =
                rest[..]
                && first == START
            {
                require(*kind == LookAhead, &[START, ahead])?;
                rest.remove(1);
            }
            while let [.., Expr::LookAround(behind, kind @ (LookBehind | LookBehindNeg)), last] =
                rest[..]
                && last == END
                && reading == Reading::Ecma
            {
                require(*kind == LookBehind, &[behind, END])?;
                rest.remove(rest.len() - 2);
            }
        }
        require(true, &rest)?;
        let bytes = conditions.iter().map(|(_, engine)| engine.bytes()).sum();
        Some(Self { conditions, bytes, is_paid_for: false })
    }

    /// None if the steps ran out.
    pub(super) fn is_match(&mut self, subject: &str, spend: Spend<'_>) -> Option<bool> {
        let is_paid_for = std::mem::replace(&mut self.is_paid_for, true);
        spend(if is_paid_for { 4 } else { self.bytes as u64 }).then_some(())?;
        for (must_match, engine) in &mut self.conditions {
            let matches = match engine {
                Engine::Runs(runs) => {
                    spend(subject.len() as u64).then(|| Run::all_match(runs, subject))
                }
                Engine::Automaton(automaton) => automaton.is_match(subject, spend, &mut self.bytes),
                Engine::Backtracker(engine) => engine.is_match(subject, spend, &mut self.bytes),
            };
            if matches? != *must_match {
                return Some(false);
            }
        }
        Some(true)
    }
}

fn has(expr: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    test(expr) || children(expr).any(|child| has(child, test))
}

impl Engine {
    fn new(parts: &[&Expr], reading: Reading) -> Option<Self> {
        if let Some(runs) = Run::all_of(parts, reading) {
            return Some(Self::Runs(runs));
        }
        let atoms = parts.iter().map(|part| unrolled(part, &|_| 1)).fold(0, u64::saturating_add);
        let spelling = Spelling::of(parts, reading).filter(|_| atoms <= MOST_ATOMS)?;
        let alphabet = Alphabet::of(&spelling);
        if parts.iter().all(|part| is_regular(part)) && alphabet.fits_in_bytes() {
            let dfa = DFA::builder()
                .configure(
                    DFA::config()
                        .cache_capacity(STATE_BYTES + 128 * atoms as usize)
                        .skip_cache_capacity_check(true),
                )
                .syntax(syntax::Config::new().unicode(false).utf8(false).nest_limit(500))
                .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
                .build(&spelling.for_automaton(&alphabet))
                .ok()?;
            let states = dfa.create_cache();
            let peak = states.memory_usage();
            return Some(Self::Automaton(Box::new(Automaton { dfa, states, peak, alphabet })));
        }
        // A backreference compares characters, which symbols have lost.
        let alphabet = Some(alphabet).filter(|_| !spelling.has_backreference);
        let mut engine = Backtracker {
            text: spelling.for_backtracking(alphabet.as_ref()),
            alphabet,
            atoms,
            rereads: parts.iter().map(|part| rereads(part)).max().unwrap_or(0),
            compiled: Default::default(),
        };
        engine.compiled[0] = Some(engine.compile(BACKTRACK_LIMITS[0])?);
        Some(Self::Backtracker(Box::new(engine)))
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Runs(runs) => runs.iter().map(|run| 80 + size_of_val(run.class.ranges())).sum(),
            Self::Automaton(it) => {
                2000 + it.dfa.get_nfa().memory_usage() + it.peak + it.alphabet.bytes()
            }
            Self::Backtracker(engine) => engine.bytes_under(BACKTRACK_LIMITS[0]),
        }
    }
}

/// Characters of one class. Most patterns are a few runs between `^` and `$`, of which only the last
/// varies in length. Those need no compiling, however large their counts.
struct Run {
    class: ClassUnicode,
    ascii: u128,
    least: usize,
    most: usize,
}

impl Run {
    fn all_of(parts: &[&Expr], reading: Reading) -> Option<Vec<Self>> {
        let [first, runs @ .., last] = parts else { return None };
        let ends_exactly = !matches!(reading, Reading::Bound { is_upper: true, .. });
        let varies = |part: &&Expr| matches!(part, Expr::Repeat { lo, hi, .. } if lo != hi);
        if *first != START
            || *last != END
            || !ends_exactly
            || runs.len() > 64
            || runs.iter().rev().skip(1).any(varies)
        {
            return None;
        }
        let run = |part: &&Expr| {
            let (class, least, most) = match part {
                Expr::Repeat { child, lo, hi, .. } => (class(child, reading)?, *lo, *hi),
                _ => (class(part, reading)?, 1, 1),
            };
            let codes =
                class.iter().flat_map(|it| u32::from(it.start())..=u32::from(it.end()).min(0x7f));
            let ascii = codes.fold(0, |bits, code| bits | 1 << code);
            (least <= most).then_some(Self { class, ascii, least, most })
        };
        runs.iter().map(run).collect()
    }

    fn all_match(runs: &[Self], subject: &str) -> bool {
        let mut characters = subject.chars();
        let matches = |run: &Self| {
            let mut count = 0;
            let mut taken = characters.by_ref().take(run.most).inspect(|_| count += 1);
            taken.all(|character| run.has(character)) && count >= run.least
        };
        runs.iter().all(matches) && characters.next().is_none()
    }

    #[inline]
    fn has(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii >> u32::from(character) & 1 == 1;
        }
        let ranges = self.class.ranges();
        let range = ranges.get(ranges.partition_point(|range| range.end() < character));
        range.is_some_and(|range| range.start() <= character)
    }
}

/// A lazy DFA. It is stepped here, because some patterns make a new state at every character, and
/// that must be charged before the match is over.
struct Automaton {
    dfa: DFA,
    states: Cache,
    /// The most memory that `states` has had.
    peak: usize,
    alphabet: Alphabet,
}

impl Automaton {
    fn is_match(&mut self, subject: &str, spend: Spend<'_>, bytes: &mut usize) -> Option<bool> {
        let Self { dfa, states, peak, alphabet } = self;
        let capacity = dfa.get_config().get_cache_capacity() as u64;
        let built =
            |states: &Cache| states.clear_count() as u64 * capacity + states.memory_usage() as u64;
        let (mut characters, mut charged) = (subject.chars(), built(states));
        let mut state = dfa.start_state(states, &start::Config::new()).ok()?;
        loop {
            let unread = characters.as_str().len();
            for character in characters.by_ref().take(64) {
                state = dfa.next_state(states, state, alphabet.symbol(character) as u8).ok()?;
                if state.is_tagged() {
                    break;
                }
            }
            let is_over = state.is_tagged() || characters.as_str().is_empty();
            if is_over && !state.is_tagged() {
                state = dfa.next_eoi_state(states, state).ok()?;
            }
            let (now, read) = (built(states), unread - characters.as_str().len());
            if now != charged {
                let growth = states.memory_usage().saturating_sub(*peak);
                (*peak, *bytes) = (*peak + growth, *bytes + growth);
            }
            spend(read as u64 + 2 * now.saturating_sub(charged)).then_some(())?;
            charged = now;
            if is_over {
                return Some(state.is_match());
            }
        }
    }
}

struct Backtracker {
    text: String,
    alphabet: Option<Alphabet>,
    atoms: u64,
    /// See [`rereads`].
    rereads: u32,
    /// One for each of [`BACKTRACK_LIMITS`], once it is needed.
    compiled: [Option<fancy_regex::Regex>; BACKTRACK_LIMITS.len()],
}

impl Backtracker {
    fn compile(&self, limit: usize) -> Option<fancy_regex::Regex> {
        let mut builder = RegexBuilder::new(&self.text);
        builder
            .backtrack_limit(limit)
            .delegate_size_limit(4 << 20)
            .delegate_dfa_size_limit(STATE_BYTES)
            .build()
            .ok()
    }

    /// An estimate: the program, its automata and its stack.
    fn bytes_under(&self, limit: usize) -> usize {
        let per_atom = if self.alphabet.is_some() { 100 } else { 400 };
        STATE_BYTES / 4 + 50 * self.text.len() + per_atom * self.atoms as usize + 24 * limit
    }

    fn is_match(&mut self, subject: &str, spend: Spend<'_>, bytes: &mut usize) -> Option<bool> {
        let symbols = self.alphabet.as_ref().filter(|_| !subject.is_ascii());
        let symbols = symbols
            .map(|it| subject.chars().map(|character| it.symbol(character)).collect::<String>());
        let subject = symbols.as_deref().unwrap_or(subject);
        let length = subject.len() as u64;
        // What one try at one place can cost, which the limit on backtracking does not count.
        let each = (8 + self.atoms / 16).saturating_add(length.saturating_pow(self.rereads) / 8);
        let first =
            BACKTRACK_LIMITS.iter().rev().skip(1).filter(|&&limit| limit < subject.len()).count();
        for (tier, limit) in BACKTRACK_LIMITS.into_iter().enumerate().skip(first) {
            spend((limit as u64 + length).saturating_mul(each)).then_some(())?;
            if self.compiled.get(tier)?.is_none() {
                *bytes += self.bytes_under(limit);
                *self.compiled.get_mut(tier)? = self.compile(limit);
            }
            if let Ok(matches) = self.compiled.get(tier)?.as_ref()?.is_match(subject) {
                return Some(matches);
            }
        }
        None
    }
}

/// The power of the subject's length that one try at one place may read, without backtracking:
/// 0 for `(?!ab).`, 1 for `(?=.*a)`, and one more for each loop of lookarounds inside a lookaround.
fn rereads(expr: &Expr) -> u32 {
    let is_loop = |expr: &Expr| matches!(expr, Expr::Repeat { hi, .. } if *hi > 256);
    let inside = children(expr).map(rereads).max().unwrap_or(0);
    match expr {
        Expr::Backref { .. } => 1,
        Expr::LookAround(child, _) | Expr::AtomicGroup(child) => {
            inside + u32::from(has(child, &|it| is_loop(it) && !is_regular(it)))
        }
        _ if is_loop(expr) && is_regular(expr) => 1,
        _ => inside,
    }
}
