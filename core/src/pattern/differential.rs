//! Random patterns and strings, matched here and by the real `node` and `python3`.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::{Pattern, PatternDialect, Support, Verdict, support};

/// Each reads `[patterns, strings]`, and writes for each pattern its verdicts, or null if it is bad.
pub(super) const NODE: [&str; 3] = [
    "node",
    "-e",
    "const [patterns, strings] = JSON.parse(require('fs').readFileSync(0, 'utf8'));
     const run = (it) => { try { it = RegExp(it, 'u'); return strings.map((s) => it.test(s)) } catch {} };
     console.log(JSON.stringify(patterns.map(run)))",
];
pub(super) const PYTHON: [&str; 3] = [
    "python3",
    "-c",
    "import json, re, sys, warnings
warnings.simplefilter('error')
patterns, strings = json.load(sys.stdin.buffer)
def run(it):
    try: return [bool(re.search(it, s)) for s in strings]
    except Exception: pass
print(json.dumps([run(it) for it in patterns]))",
];

pub(super) fn ask(
    [program, arguments @ ..]: [&str; 3],
    patterns: &[String],
    strings: &[String],
) -> Vec<Option<Vec<bool>>> {
    let mut command = Command::new(program);
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect(program);
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(&(patterns, strings)).unwrap())
        .unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap()
}

fn pick(random: &mut Rng, choices: &str) -> String {
    random.choice(choices.split(' ').collect::<Vec<_>>()).unwrap().to_owned()
}

fn pattern(random: &mut Rng, depth: u32) -> String {
    let term = |random: &mut Rng| {
        let atom = match random.u8(..12) {
            0 => return pick(random, r"^ $ \b \B"),
            1 if depth > 0 => {
                return format!("{}{})", pick(random, "(?= (?! (?<= (?<!"), pattern(random, 0));
            }
            2 | 3 if depth > 0 => {
                let alternatives: Vec<_> =
                    (0..random.u8(1..3)).map(|_| pattern(random, depth - 1)).collect();
                format!("{}{})", pick(random, "( ( (?: (?<n>"), alternatives.join("|"))
            }
            4..=6 => {
                let members = r"a b-f 0-9 \w \W \d \D \s \S - - \- & ~ | [ \] ^ . é α-ω 😀 \n \b \u00a0 \x41 \cJ \p{Lu}";
                let members: String = (0..random.u8(..4)).map(|_| pick(random, members)).collect();
                format!("{}{members}]", pick(random, "[ [ [^"))
            }
            _ => pick(
                random,
                r"a a b 1 - é 😀 . . \w \W \d \D \s \S \n \. \/ \- \0 \u{e9} \ud83d\ude00 \p{L} \P{Ll}",
            ),
        };
        atom + &pick(random, "       * + ? *? {2} {0,2} {1,}")
    };
    (0..random.u8(..4)).map(|_| term(random)).collect()
}

pub(super) fn cases() -> (Vec<String>, Vec<String>) {
    let random = &mut Rng::with_seed(1);
    let whole =
        |random: &mut Rng| pick(random, "^ ^ ") + &pattern(random, 2) + &pick(random, "$ $ ");
    let patterns = (0..800).map(|_| whole(random)).collect();
    let characters: Vec<char> =
        "aaabA1_- &[.\n\r\u{b}\u{1c}\u{85}\u{a0}\u{2028}\u{feff}éÉβ١²\u{301}😀".chars().collect();
    let string = |_| (0..random.u8(..4)).map(|_| *random.choice(&characters).unwrap()).collect();
    (patterns, (0..120).map(string).collect())
}

#[test]
fn ecma_is_what_node_does_and_python_is_never_contradicted() {
    let (mut patterns, strings) = cases();
    // The parser refuses a repeated empty group, such as `(?:)*`.
    patterns.retain(|pattern| support(pattern, false) != Support::Unsupported);
    assert!(patterns.len() > 780, "{}", patterns.len());
    let answers = ask(NODE, &patterns, &strings).into_iter().zip(ask(PYTHON, &patterns, &strings));
    let (mut compared, mut differences, mut faults) = (0, 0, Vec::new());
    for (source, (node, python)) in patterns.iter().zip(answers) {
        let (Some(node), pattern) = (node, Pattern::new(source)) else { continue };
        // Python reads an empty class as the start of a longer one, and `\B` fails on no text.
        let python = python.filter(|_| !["[]", "[^]", r"\B"].iter().any(|it| source.contains(it)));
        for (index, string) in strings.iter().enumerate() {
            // V8 also tries the middle of a surrogate pair, which ECMA-262 does not.
            if string.contains('😀') && [r"\B", "(?!", "(?<!"].iter().any(|it| source.contains(it))
            {
                continue;
            }
            let test = |dialect| pattern.test(string, dialect, &|_| true);
            let differs = python.as_ref().is_some_and(|python| python[index] != node[index]);
            if test(PatternDialect::Ecma) != Verdict::Matches(node[index])
                || differs && test(PatternDialect::Server) != Verdict::LeftToServer
            {
                faults.push((source, string, test(PatternDialect::Ecma), node[index]));
                break;
            }
            (compared, differences) = (compared + 1, differences + usize::from(differs));
        }
    }
    assert_eq!(faults, []);
    assert!(compared > 50_000 && differences > 200, "{compared} {differences}");
}
