// A bot for Delve Arena. This file is its strategy, and connection.go talks to the arena.
package main

import (
	"cmp"
	"log"
	"slices"

	"bot/pb"
)

const (
	cardWorth  = 4.0 // In points, for one more card that is survived.
	tokenWorth = 2.0
	shortlist  = 3 // The actions that are worth simulating.
)

// choose returns one of the turn's legal actions. For dice of your own, use turn.Seed.
func choose(turn *Turn) (uint32, error) {
	switch view := turn.View.(type) {
	case *pb.FortuneView:
		return bestFirst(turn, view, fortuneMerit)[0], nil
	case *pb.UnchartedView:
		ranked := bestFirst(turn, view, unchartedMerit)
		return lookAhead(turn, ranked[:min(shortlist, len(ranked))])
	default:
		return turn.LegalActions[turn.Seed%uint64(len(turn.LegalActions))], nil
	}
}

// fortuneMerit rates an action of Dungeon of Fortune. Declining, as by stashing or staying, is 0.
func fortuneMerit(view *pb.FortuneView, action *pb.FortuneAction) float64 {
	me := view.Players[view.GetMover()]
	switch action.Kind {
	case pb.FortuneAction_KIND_SEEK:
		risk := float64(view.FleeChance)
		stake := tokenWorth*float64(me.Pouch) + float64(me.FreshExperience)
		return (1-risk)*cardWorth - risk*stake
	case pb.FortuneAction_KIND_DESCEND:
		if me.Depth <= me.Level {
			return 1
		}
		return -1
	case pb.FortuneAction_KIND_FIGHT, pb.FortuneAction_KIND_OPEN, pb.FortuneAction_KIND_PILFER:
		// A champion can do any job, so keep it if another will do as much.
		if slices.Contains(action.Companions, pb.FortuneCompanion_FORTUNE_COMPANION_CHAMPION) {
			return float64(action.Count) - 0.5
		}
		return float64(action.Count)
	case pb.FortuneAction_KIND_SLAY:
		return -float64(len(action.Companions))
	default:
		return 0
	}
}

// unchartedMerit rates an action of Uncharted Dungeons, for the heroes or the Overlord.
func unchartedMerit(view *pb.UnchartedView, action *pb.UnchartedAction) float64 {
	caution, blows := 1.0, 0.0
	for _, figure := range view.Figures {
		if figure.Id == action.GetFigure() && figure.Wounds >= 3 {
			caution = 2
		}
	}
	for _, attack := range action.Attacks {
		if attack.Target == action.GetFigure() {
			blows -= caution * float64(attack.Chance)
		} else {
			blows += float64(attack.Chance)
		}
	}
	switch action.Kind {
	case pb.UnchartedAction_KIND_PASS:
		return -0.1
	case pb.UnchartedAction_KIND_OPEN:
		return blows + 0.5
	case pb.UnchartedAction_KIND_MOVE:
		steps := action.GetStepsToDoor()
		if action.StepsToEnemy != nil {
			steps = *action.StepsToEnemy
		}
		return blows + 0.2/float64(1+steps)
	default:
		return blows
	}
}

// bestFirst returns the legal actions in order of merit.
func bestFirst[View, Action any](turn *Turn, view View, merit func(View, Action) float64) []uint32 {
	merits := make(map[uint32]float64)
	for place, action := range turn.LegalActions {
		merits[action] = merit(view, turn.Details[place].(Action))
	}
	return slices.SortedStableFunc(slices.Values(turn.LegalActions), func(a, b uint32) int {
		return cmp.Compare(merits[b], merits[a])
	})
}

// lookAhead has the server play on from each action, and returns the one that turns out best.
func lookAhead(turn *Turn, actions []uint32) (uint32, error) {
	if len(actions) == 1 {
		return actions[0], nil
	}
	request := &pb.SimulateRequest{Samples: 16, Playout: pb.Playout_PLAYOUT_SENSIBLE, Turns: 2, Seed: turn.Seed}
	for _, action := range actions {
		request.Lines = append(request.Lines, &pb.Line{Actions: []uint32{action}})
	}
	results, err := turn.Simulate(request)
	if err != nil {
		return 0, err
	}
	best := 0
	for place, result := range results {
		if result.Payoffs[turn.Seat] > results[best].Payoffs[turn.Seat] {
			best = place
		}
	}
	return actions[best], nil
}

func main() {
	log.SetFlags(0)
	if err := play(choose); err != nil {
		log.Fatal(err)
	}
}
