//! A bot for Delve Arena. This file is its strategy, and connection.rs talks to the arena.

use std::process::ExitCode;

use connection::{Result, Turn, pb};

/// In points, for one more card that is survived.
const CARD_WORTH: f64 = 4.0;
const TOKEN_WORTH: f64 = 2.0;
/// The actions that are worth simulating.
const SHORTLIST: usize = 3;

/// Returns one of the turn's legal actions. For dice of your own, use `turn.seed`.
fn choose(turn: &Turn) -> Result<u32> {
    match turn.game.as_str() {
        "fortune" => Ok(best_first(turn, fortune_merit)?[0]),
        "uncharted" => {
            let mut ranked = best_first(turn, uncharted_merit)?;
            ranked.truncate(SHORTLIST);
            look_ahead(turn, &ranked)
        }
        _ => Ok(turn.legal_actions[turn.seed as usize % turn.legal_actions.len()]),
    }
}

/// Rates an action of Dungeon of Fortune. Declining, as by stashing or staying, is 0.
fn fortune_merit(view: &pb::FortuneView, action: &pb::FortuneAction) -> f64 {
    use pb::fortune_action::Kind;

    let me = &view.players[view.mover() as usize];
    match action.kind() {
        Kind::Seek => {
            let risk = f64::from(view.flee_chance);
            let stake = TOKEN_WORTH * f64::from(me.pouch) + f64::from(me.fresh_experience);
            (1.0 - risk) * CARD_WORTH - risk * stake
        }
        Kind::Descend if me.depth <= me.level => 1.0,
        Kind::Descend => -1.0,
        Kind::Fight | Kind::Open | Kind::Pilfer => {
            // A champion can do any job, so keep it if another will do as much.
            let is_champion = action.companions().any(|who| who == pb::FortuneCompanion::Champion);
            f64::from(action.count) - if is_champion { 0.5 } else { 0.0 }
        }
        Kind::Slay => -(action.companions.len() as f64),
        _ => 0.0,
    }
}

/// Rates an action of Uncharted Dungeons, for the heroes or the Overlord.
fn uncharted_merit(view: &pb::UnchartedView, action: &pb::UnchartedAction) -> f64 {
    use pb::uncharted_action::Kind;

    let me = action.figure();
    let is_injured = view.figures.iter().any(|it| it.id == me && it.wounds >= 3);
    let caution = if is_injured { 2.0 } else { 1.0 };
    let mut blows = 0.0;
    for attack in &action.attacks {
        blows += f64::from(attack.chance) * if attack.target == me { -caution } else { 1.0 };
    }
    match action.kind() {
        Kind::Pass => -0.1,
        Kind::Open => blows + 0.5,
        Kind::Move => {
            let steps = action.steps_to_enemy.unwrap_or(action.steps_to_door());
            blows + 0.2 / f64::from(1 + steps)
        }
        _ => blows,
    }
}

/// Returns the legal actions in order of merit.
fn best_first<View, Action>(turn: &Turn, merit: fn(&View, &Action) -> f64) -> Result<Vec<u32>>
where
    View: prost::Message + Default,
    Action: prost::Message + Default,
{
    let (view, details) = (turn.view()?, turn.details()?);
    let merits = details.iter().map(|action| merit(&view, action));
    let mut rated: Vec<_> = merits.zip(&turn.legal_actions).collect();
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(rated.into_iter().map(|(_, &action)| action).collect())
}

/// Has the server play on from each action, and returns the one that turns out best.
fn look_ahead(turn: &Turn, actions: &[u32]) -> Result<u32> {
    if let [only] = actions {
        return Ok(*only);
    }
    let lines = actions.iter().map(|&it| pb::Line { actions: vec![it] });
    let results = turn.simulate(pb::SimulateRequest {
        lines: lines.collect(),
        samples: 16,
        playout: pb::Playout::Sensible.into(),
        turns: 2,
        seed: turn.seed,
        ..Default::default()
    })?;
    let payoff = |place: usize| results[place].payoffs[turn.seat as usize];
    let best = (0..actions.len()).min_by(|&a, &b| payoff(b).total_cmp(&payoff(a)));
    Ok(actions[best.unwrap_or(0)])
}

fn main() -> ExitCode {
    connection::play(choose)
}
