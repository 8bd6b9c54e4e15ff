//! Rounds that an operator starts.

use farshot_game_server::{Action, Event};
use farshot_protocol::messages::Request;
use farshot_protocol::snapshot::to_millimetres;
use farshot_protocol::wire;

use super::{FAR, Solo, actions, summary};
use crate::bots::Opponent;
use crate::tests::seconds;

#[test]
fn a_paused_match_shows_and_reports_nothing_until_a_round_is_started() {
    let mut solo = Solo::new("rounds=manual; recordPoses=on; roundTime=2s", false);
    let mut first_eye = None;
    let events = solo.play(3.0, |sight| {
        let (eye, hud) = (sight.scene.camera.eye, &sight.scene.hud);
        assert_eq!(*first_eye.get_or_insert(eye), eye);
        assert!(hud.banner.is_none() && hud.time_left.is_none() && hud.scoreboard.is_empty());
    });
    assert_eq!(events, []);
    assert!(solo.ask(Request::EndRound).is_err());

    solo.ask(Request::StartRound).unwrap();
    assert!(solo.ask(Request::StartRound).is_err());
    let events = solo.play(5.0, |_| {});
    let [Event::RoundStarted { number: 1, tick }, poses @ .., Event::RoundOver(summary)] = &events[..] else {
        panic!("{events:?}")
    };
    let ticks = poses.iter().map(|event| if let Event::Poses(poses) = event { poses.tick } else { 0 });
    assert!(ticks.eq(*tick..tick + 120) && summary.finished);
    assert!(poses.iter().any(|event| matches!(event, Event::Poses(poses) if poses.players[0].forward == 1)));
}

#[test]
fn a_rampage_resumes_in_place_with_a_fresh_score_and_every_record_comes_before_the_summary() {
    let mut solo = Solo::new(&format!("mode=rampage; rounds=manual; recordPoses=on; {FAR}"), true);
    let mut total = 0;
    let mut positions = Vec::new();
    for number in 1..=3 {
        solo.ask(Request::StartRound).unwrap();
        let mut events = solo.play(12.0, |_| {});
        solo.ask(Request::EndRound).unwrap();
        events.extend(solo.play(1.0, |_| {}));
        assert_eq!(wire::decode(&wire::encode(&events)).as_ref(), Ok(&events));

        let Some(Event::RoundOver(summary)) = events.last() else { panic!("{:?}", events.last()) };
        let score = summary.players[0].score;
        assert_eq!((summary.number, summary.finished), (Some(number), false));
        assert_eq!(
            events.iter().filter(|event| matches!(event, Event::Shot(_))).count(),
            score.shots as usize
        );
        total += i64::from(score.points);
        assert_eq!(actions(&events).last().unwrap().action, Action::RoundScore { total });
        let mut poses = events.iter().filter_map(|event| match event {
            Event::Poses(poses) => Some(poses.players[0].position),
            _ => None,
        });
        positions.push((poses.next().unwrap(), poses.next_back().unwrap()));

        let mut still = None;
        let events = solo.play(10.0, |sight| {
            let robots = sight.scene.actors.iter().map(|robot| robot.pose.feet);
            let now: Vec<_> =
                robots.chain(sight.scene.projectiles.iter().map(|bolt| bolt.position)).collect();
            let now: Vec<_> = now.into_iter().map(to_millimetres).collect();
            assert_eq!(*still.get_or_insert(now.clone()), now);
        });
        assert_eq!(events, []);
    }
    assert!(
        total > 0 && positions.windows(2).all(|pair| pair[0].1.distance(pair[1].0) < 0.5),
        "{positions:?}"
    );
}

#[test]
fn the_deathmatch_bot_patrols_before_it_fights_and_the_damage_adds_up() {
    let Solo { mut simulation, .. } = Solo::new("roundTime=30s", false);
    simulation.join("newcomer", false).unwrap();
    let mut bot = Opponent::new(simulation.seats[0].game.map(), 1);
    let mut feed = Vec::new();
    simulation.run(seconds(31.0), |seat, sight| {
        feed.extend(sight.scene.hud.kill_feed.iter().map(|kill| format!("{}>{}", kill.killer, kill.victim)));
        if seat == 0 { bot.see(sight) } else { Vec::new() }
    });
    let events = simulation.server.take_events();
    let first =
        events.iter().find_map(|event| if let Event::Shot(shot) = event { Some(shot.tick) } else { None });
    assert!(first.unwrap() > 5 * 60, "{first:?}");
    let [bot, newcomer] = &summary(&events).players[..] else { panic!() };
    assert!(bot.damage_dealt >= 100 && bot.damage_dealt == newcomer.damage_taken);
    assert_eq!((bot.score.points, feed[0].as_str()), (bot.score.kills as i32, "bot>newcomer"));
}
