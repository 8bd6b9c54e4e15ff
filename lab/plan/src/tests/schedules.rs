use std::collections::{BTreeSet, HashMap};

use farshot_protocol::variables::TABLE;

use super::{BOT, PERSON, assert_says, plan, rounds};
use crate::order::square_rows;
use crate::{Answer, Duel, Order, Plan, Program};

fn numbers(plan: &Plan, row: usize) -> Vec<u32> {
    rounds(plan, row).iter().map(|round| round.condition.number).collect()
}

#[test]
fn a_latin_square_of_any_size_balances_places_and_neighbours() {
    for count in (2..=9).chain([42]) {
        let (mut places, mut neighbours) = (HashMap::new(), HashMap::new());
        for row in 0..square_rows(count) {
            let order = Order::Latin.arrange(count, 7, row, 0);
            assert_eq!(order.iter().collect::<BTreeSet<_>>().len(), count);
            order
                .iter()
                .enumerate()
                .for_each(|(place, &condition)| *places.entry((place, condition)).or_insert(0) += 1);
            order.windows(2).for_each(|pair| *neighbours.entry((pair[0], pair[1])).or_insert(0) += 1);
        }
        assert_eq!((places.len(), neighbours.len()), (count * count, count * (count - 1)));
        assert!(places.values().chain(neighbours.values()).all(|&times| times == 1 + count % 2), "{count}");
    }
}

#[test]
fn a_random_order_follows_its_seed_and_a_fixed_one_the_file() {
    let with =
        |head: &str| plan(&format!("{head}\n{BOT}[factors]\nfps = [30, 60, 90, 120]\nfec = [true, false]"));
    let (one, other) = (with("order = 'random'\nseed = 1"), with("order = 'random'\nseed = 2"));
    assert_eq!(numbers(&one, 0), numbers(&with("order = 'random'"), 0));
    assert_ne!(numbers(&one, 0), numbers(&one, 1));
    assert_ne!(numbers(&one, 0), numbers(&other, 0));
    let fixed = with("order = 'fixed'\nrepeats = 2");
    assert_eq!(numbers(&fixed, 5), [1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!((fixed.conditions[1].label.as_str(), rounds(&fixed, 0)[8].repeat), ("fps 30, fec off", 2));
}

#[test]
fn a_round_states_every_variable_and_has_a_seed_of_its_own() {
    let plan = plan(&format!("repeats = 3\n{BOT}"));
    let rounds = [rounds(&plan, 0), rounds(&plan, 1)].concat();
    assert!(TABLE.iter().all(|variable| rounds[0].assignments.contains(variable.name)));
    assert_eq!(
        rounds.iter().map(|round| round.assignments.variables().seed).collect::<BTreeSet<_>>().len(),
        6
    );
    let seeded = super::plan(&format!("{BOT}[variables]\nseed = 9"));
    assert_eq!(super::rounds(&seeded, 4)[0].assignments.variables().seed, 9);
}

#[test]
fn listed_conditions_are_played_as_listed() {
    let plan = plan(&format!(
        "order = 'fixed'\n{BOT}[variables]\nfps = 50\n[[conditions]]\nname = 'slow'\nfps = 30\n[[conditions]]\ntc-cs = '9ms'"
    ));
    assert_eq!(plan.factors[0].levels, ["slow", "tcCs 9ms"]);
    let variables: Vec<_> = rounds(&plan, 0).iter().map(|round| round.assignments.variables()).collect();
    assert_eq!((variables[0].fps, variables[1].fps, variables[1].tc_cs.as_str()), (30, 50, "9ms"));
}

#[test]
fn groups_take_turns_and_each_goes_through_its_own_square() {
    let plan =
        plan(&format!("{PERSON}[between]\nvsync = ['on', 'off']\n[factors]\nfps = [30, 60]\n[[practice]]"));
    let first_rounds = (0..4).map(|row| {
        let rounds = rounds(&plan, row);
        assert!(rounds.iter().all(|round| round.assignments.variables().vsync == (row % 2 == 0)));
        rounds[1].condition.number
    });
    assert_eq!(first_rounds.collect::<BTreeSet<_>>().len(), 4);
    assert_says(
        &plan.preview(Some(8)),
        &["Balanced", "vsync on | practice: 5 | ", "2 rounds after 1 for practice"],
    );
    assert_says(&plan.preview(Some(5)), &["groups have from 2 to 3 sessions", "multiple of 4 participants"]);
}

#[test]
fn a_dry_run_gives_the_length_and_counts_pairs() {
    let thesis = Plan::load("thesis".as_ref()).unwrap();
    assert_says(
        &thesis.preview(Some(24)),
        &["Balanced", "   12  first player local: ", "30 min of play", "All 12"],
    );
    assert_says(
        &thesis.preview(Some(7)),
        &["one of 7 has no opponent", "from 0 to 1 times", "multiple of 12"],
    );
    assert_says(
        &Plan::load("compare".as_ref()).unwrap().preview(None),
        &["100 rounds", "8000 shots", "Imbalance"],
    );
}

#[test]
fn a_duels_settings_can_be_factors() {
    let plan = plan(
        "order = 'fixed'\n[duel]\nshooter = 'Strafe_Past'\n[factors]\naim_sweep = [false, true]\nshots = [7]",
    );
    assert_eq!(
        rounds(&plan, 0)[1].duel,
        Some(Duel { shooter: "strafe-past".into(), shots: 7, aim_sweep: true })
    );
}

#[test]
fn another_program_can_be_the_game() {
    let program = plan(&format!("exec = 'game --fast'\nafter_round = 'save'\n{PERSON}")).program;
    assert_eq!(
        program,
        Some(Program { exec: "game --fast".into(), before_round: None, after_round: Some("save".into()) })
    );
}

#[test]
fn an_answer_has_one_spelling_and_must_fit_its_question() {
    let study = Plan::load("jitter-study".as_ref()).unwrap();
    let spell = |id: &str, answer| {
        let question = study.questions.iter().find(|question| question.id == id).unwrap();
        question.spell(&answer).map(|rows| rows[0].text.clone())
    };
    for value in [3.3, 1.1 * 3.0, f64::from(3.3_f32)] {
        assert_eq!(spell("quality", Answer::Number(value)).as_deref(), Some("3.3"));
    }
    for value in [0.9, 5.1, 3.33, f64::NAN, f64::INFINITY] {
        assert_eq!(spell("quality", Answer::Number(value)), None);
    }
    assert_eq!(spell("gender", Answer::Choice(1)).as_deref(), Some("Female"));
    assert_eq!(spell("services", Answer::Text(" a\r\nb\0 ".into())).as_deref(), Some("a\nb"));
    assert_eq!(spell("gender", Answer::Choice(4)), None);
    assert_eq!(spell("acceptable", Answer::Text("yes".into())), None);
    assert_eq!(spell("reaction", Answer::Reaction(vec![200.0; 9])), None);
}
