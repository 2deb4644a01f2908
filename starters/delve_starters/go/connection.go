package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"bot/pb"
)

// holdTime is the longest that an answer waits for others to share its message.
const holdTime = 5 * time.Millisecond

// Turn is one decision, with all that is needed to make it.
type Turn struct {
	*pb.Turn
	// View is all that the seat knows, such as a *pb.FortuneView or a *pb.GenericView. It is nil if its type is unknown.
	View proto.Message
	// Details says what each legal action does, such as a *pb.FortuneAction.
	Details []proto.Message
	// Arena has the server's other calls, such as GetConfiguration.
	Arena pb.ArenaClient

	withToken context.Context
}

// Simulate has the server try lines of actions in this turn's match, on this turn's clock.
func (turn *Turn) Simulate(request *pb.SimulateRequest) ([]*pb.LineResult, error) {
	request.MatchId = turn.MatchId
	response, err := turn.Arena.Simulate(turn.withToken, request)
	return response.GetResults(), err
}

// play answers every turn with choose, until the server is done with the bot.
func play(choose func(*Turn) (uint32, error)) error {
	server := os.Getenv("DELVE_SERVER")
	if server == "" {
		return errors.New("DELVE_SERVER is not set; let the arena start this bot: delve match --bot FOLDER --bot greedy")
	}
	// Even on one CPU, a second thread must be free to send answers while choose thinks.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))

	connection, err := grpc.NewClient(server, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", server, err)
	}
	defer connection.Close()
	arena := pb.NewArenaClient(connection)
	withToken := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+os.Getenv("DELVE_TOKEN"))
	stream, err := arena.Play(withToken)
	if err != nil {
		return fmt.Errorf("cannot join %s: %w", server, err)
	}
	answers := &outbox{stream: stream}
	answers.send(&pb.PlayRequest{Kind: &pb.PlayRequest_Join{Join: &pb.Join{View: pb.View_VIEW_TYPED}}})

	for {
		response, err := stream.Recv()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot play at %s: %w", server, err)
		}
		for _, message := range response.GetTurns().GetTurns() {
			turn := &Turn{Turn: message, View: unpack(message.View), Arena: arena, withToken: withToken}
			for _, detail := range message.Details {
				turn.Details = append(turn.Details, unpack(detail))
			}
			action, err := choose(turn)
			if status.Code(err) == codes.FailedPrecondition {
				action = turn.LegalActions[0] // The turn ended during Simulate, so any answer will do.
			} else if err != nil {
				return fmt.Errorf("cannot choose in match %s: %w", turn.MatchId, err)
			}
			answers.add(turn.Id, action)
		}
		answers.flush()
	}
}

// unpack returns the message in an Any, or nil if it is of an unknown type.
func unpack(packed *anypb.Any) proto.Message {
	message, err := packed.UnmarshalNew()
	if err != nil {
		return nil
	}
	return message
}

// outbox gathers answers for a moment, since a message costs far more than an answer does.
// The clock runs on the oldest unanswered turn, so a timer sends them even while choose thinks.
type outbox struct {
	stream  pb.Arena_PlayClient
	mutex   sync.Mutex
	held    *pb.Answers
	hasSent bool
}

func (o *outbox) add(turnID uint64, action uint32) {
	o.mutex.Lock()
	if o.held == nil {
		o.held = &pb.Answers{}
		time.AfterFunc(holdTime, o.flush)
	}
	o.held.TurnIds = append(o.held.TurnIds, turnID)
	o.held.Actions = append(o.held.Actions, action)
	isFirst := !o.hasSent
	o.mutex.Unlock()
	if isFirst { // The server takes it that a silent stream holds no answer.
		o.flush()
	}
}

func (o *outbox) flush() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.held != nil {
		o.send(&pb.PlayRequest{Kind: &pb.PlayRequest_Answers{Answers: o.held}})
		o.held, o.hasSent = nil, true
	}
}

func (o *outbox) send(request *pb.PlayRequest) {
	_ = o.stream.Send(request) // If the stream has broken, Recv gives the reason.
}
