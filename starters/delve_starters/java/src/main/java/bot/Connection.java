package bot;

import delve_arena.v1.Answers;
import delve_arena.v1.ArenaGrpc;
import delve_arena.v1.ArenaOuterClass;
import delve_arena.v1.Fortune;
import delve_arena.v1.Join;
import delve_arena.v1.ListGamesRequest;
import delve_arena.v1.PlayRequest;
import delve_arena.v1.PlayResponse;
import delve_arena.v1.Uncharted;
import delve_arena.v1.View;
import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Talks to the arena.
 *
 * <p>Answers are gathered for a moment, since a message costs far more than an answer does. The
 * clock runs on the oldest unanswered turn, so a timer sends them even while {@code choose} thinks.
 */
final class Connection implements StreamObserver<PlayResponse> {
  /** The longest that an answer waits for others to share its message. */
  private static final long HOLD_MILLISECONDS = 5;

  /** Its warnings are silenced: they say only that a Unix socket is not a network. */
  private static final Logger NETTY = Logger.getLogger("io.grpc.netty.shaded.io.netty");

  private final Channel channel;
  private final ToIntFunction<Turn> choose;
  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Answers.Builder held = Answers.newBuilder();
  private StreamObserver<PlayRequest> requests;
  private boolean hasSent;

  private Connection(Channel channel, ToIntFunction<Turn> choose) {
    this.channel = channel;
    this.choose = choose;
  }

  /** Answers every turn, until the server is done with the bot. Returns the exit status. */
  static int play(ToIntFunction<Turn> choose) {
    String server = System.getenv().getOrDefault("DELVE_SERVER", "");
    if (server.isEmpty()) {
      System.err.println(
          "DELVE_SERVER is not set. Let the arena start this bot: "
              + "delve match --bot FOLDER --bot greedy");
      return 1;
    }
    try {
      var connection = new Connection(connect(server), choose);
      connection.warmUp();
      connection.join();
      connection.end.join();
      return 0;
    } catch (CompletionException | StatusRuntimeException error) {
      var cause = error instanceof CompletionException ? error.getCause() : error;
      if (cause instanceof StatusRuntimeException) {
        System.err.println("Cannot play at " + server + ": " + cause.getMessage());
      } else {
        cause.printStackTrace();
      }
      return 1;
    }
  }

  /** gRPC reaches a unix:// target through Netty's epoll, which only Linux has. */
  private static Channel connect(String server) {
    NETTY.setLevel(Level.SEVERE);
    var headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
        "Bearer " + System.getenv().getOrDefault("DELVE_TOKEN", ""));
    return Grpc.newChannelBuilder(server, InsecureChannelCredentials.create())
        .overrideAuthority("localhost")
        .proxyDetector(address -> null)
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .build();
  }

  /** Loads gRPC and the messages' classes. It is slow, and no clock runs before the bot joins. */
  private void warmUp() {
    ArenaGrpc.newBlockingStub(channel).listGames(ListGamesRequest.getDefaultInstance());
    for (var file :
        List.of(
            ArenaOuterClass.getDescriptor(), Fortune.getDescriptor(), Uncharted.getDescriptor())) {
      for (var type : file.getMessageTypes()) {
        try {
          Class.forName(type.getFullName());
          Class.forName(type.getFullName() + "$Builder");
        } catch (ClassNotFoundException error) {
          throw new AssertionError(error);
        }
      }
    }
  }

  private synchronized void join() {
    requests = ArenaGrpc.newStub(channel).play(this);
    var join = Join.newBuilder().setView(View.VIEW_TYPED);
    requests.onNext(PlayRequest.newBuilder().setJoin(join).build());
  }

  @Override
  public void onNext(PlayResponse response) {
    var arena = ArenaGrpc.newBlockingStub(channel);
    try {
      for (var message : response.getTurns().getTurnsList()) {
        add(message.getId(), answer(new Turn(message, arena)));
      }
      flush();
    } catch (RuntimeException | Error error) {
      onError(error);
    }
  }

  @Override
  public void onError(Throwable error) {
    end.completeExceptionally(error);
  }

  @Override
  public void onCompleted() {
    end.complete(null);
  }

  private int answer(Turn turn) {
    try {
      return choose.applyAsInt(turn);
    } catch (StatusRuntimeException error) {
      if (error.getStatus().getCode() != Status.Code.FAILED_PRECONDITION) {
        throw error;
      }
      return turn.legalActions().get(0); // The turn ended during Simulate, so any answer will do.
    }
  }

  private synchronized void add(long turnId, int action) {
    held.addTurnIds(turnId).addActions(action);
    if (!hasSent) {
      flush(); // The server takes it that a silent stream holds no answer.
    } else if (held.getActionsCount() == 1) {
      timer.schedule(this::flush, HOLD_MILLISECONDS, TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void flush() {
    if (held.getActionsCount() > 0) {
      requests.onNext(PlayRequest.newBuilder().setAnswers(held).build());
      held.clear();
      hasSent = true;
    }
  }
}
