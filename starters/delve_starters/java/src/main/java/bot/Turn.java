package bot;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import delve_arena.v1.ArenaGrpc.ArenaBlockingStub;
import delve_arena.v1.LineResult;
import delve_arena.v1.SimulateRequest;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * One decision, with all that is needed to make it.
 *
 * @param message has the other fields, such as the labels and the time left
 * @param arena has the server's other calls, such as {@code getConfiguration}
 */
record Turn(delve_arena.v1.Turn message, ArenaBlockingStub arena) {
  String game() {
    return message.getGame();
  }

  int seat() {
    return message.getSeat();
  }

  long seed() {
    return message.getSeed();
  }

  List<Integer> legalActions() {
    return message.getLegalActionsList();
  }

  /** Returns all that the seat knows, given the game's parser: {@code FortuneView.parser()}. */
  <T> T view(Parser<T> parser) {
    return unpack(message.getView(), parser);
  }

  /** Returns what each legal action does, given a parser such as {@code FortuneAction.parser()}. */
  <T> List<T> details(Parser<T> parser) {
    return message.getDetailsList().stream().map(detail -> unpack(detail, parser)).toList();
  }

  /** Has the server try lines of actions in this turn's match, on this turn's clock. */
  List<LineResult> simulate(SimulateRequest.Builder request) {
    return arena.simulate(request.setMatchId(message.getMatchId()).build()).getResultsList();
  }

  private static <T> T unpack(Any packed, Parser<T> parser) {
    try {
      return parser.parseFrom(packed.getValue());
    } catch (InvalidProtocolBufferException error) {
      throw new UncheckedIOException(error);
    }
  }
}
