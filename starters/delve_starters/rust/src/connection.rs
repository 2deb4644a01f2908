//! Talks to the arena. `choose` runs on the main thread, and gRPC on another.

use std::env;
use std::error::Error;
use std::ops::Deref;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prost::Message;
use tokio::runtime::{self, Runtime};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};

use pb::arena_client::ArenaClient;
use pb::{play_request, play_response};

/// The messages of the .proto files.
#[allow(clippy::all)]
pub mod pb {
    tonic::include_proto!("delve_arena.v1");
}

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The longest that an answer waits for others to share its message.
const HOLD_TIME: Duration = Duration::from_millis(5);

/// One decision, with all that is needed to make it. It has the fields of [`pb::Turn`].
pub struct Turn<'a> {
    message: pb::Turn,
    pub arena: &'a Arena,
}

impl Deref for Turn<'_> {
    type Target = pb::Turn;

    fn deref(&self) -> &pb::Turn {
        &self.message
    }
}

impl Turn<'_> {
    /// Returns all that the seat knows, as the game's view, such as [`pb::FortuneView`].
    pub fn view<View: Message + Default>(&self) -> Result<View> {
        let packed = self.view.as_ref().ok_or("The turn has no view.")?;
        Ok(View::decode(&*packed.value)?)
    }

    /// Returns what each legal action does, as the game's action, such as [`pb::FortuneAction`].
    pub fn details<Action: Message + Default>(&self) -> Result<Vec<Action>> {
        let decode = |packed: &prost_types::Any| Ok(Action::decode(&*packed.value)?);
        self.details.iter().map(decode).collect()
    }

    /// Has the server try lines of actions in this turn's match, on this turn's clock.
    pub fn simulate(&self, mut request: pb::SimulateRequest) -> Result<Vec<pb::LineResult>> {
        request.match_id.clone_from(&self.match_id);
        let (arena, mut client) = (self.arena, self.arena.client.clone());
        let call = client.simulate(arena.with_token(request));
        Ok(arena.runtime.block_on(call)?.into_inner().results)
    }
}

/// The server. For another of its calls, such as `get_configuration`, do as [`Turn::simulate`] does.
pub struct Arena {
    pub runtime: Runtime,
    pub client: ArenaClient<Channel>,
    authorization: AsciiMetadataValue,
}

impl Arena {
    fn connect(server: &str) -> Result<Self> {
        let endpoint = Endpoint::from_shared(if server.starts_with("unix:") {
            server.to_owned()
        } else {
            format!("http://{server}")
        })?;
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let token = env::var("DELVE_TOKEN").unwrap_or_default();
        Ok(Self {
            client: ArenaClient::new(runtime.block_on(endpoint.connect())?),
            authorization: format!("Bearer {token}").parse()?,
            runtime,
        })
    }

    pub fn with_token<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.metadata_mut().insert("authorization", self.authorization.clone());
        request
    }

    fn play(&self, choose: &mut dyn FnMut(&Turn) -> Result<u32>) -> Result<()> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let outbox = Arc::new(Outbox { sender, held: Mutex::default() });
        let join = pb::Join { view: pb::View::Typed.into(), ..Default::default() };
        outbox.send(play_request::Kind::Join(join));
        let requests = self.with_token(UnboundedReceiverStream::new(receiver));
        let mut responses = self.runtime.block_on(self.client.clone().play(requests))?;
        let mut is_first = true;

        while let Some(response) = self.runtime.block_on(responses.get_mut().message())? {
            let Some(play_response::Kind::Turns(batch)) = response.kind else {
                continue;
            };
            for message in batch.turns {
                let turn = Turn { message, arena: self };
                let action = match choose(&turn) {
                    Err(error) if has_turn_ended(&*error) => turn.legal_actions[0],
                    chosen => chosen?,
                };
                outbox.add(turn.id, action, &self.runtime);
                if is_first {
                    outbox.flush(); // The server takes it that a silent stream holds no answer.
                    is_first = false;
                }
            }
            outbox.flush();
        }
        Ok(())
    }
}

/// Answers every turn with `choose`, until the server is done with the bot.
pub fn play(mut choose: impl FnMut(&Turn) -> Result<u32>) -> ExitCode {
    play_with(&mut choose)
}

/// This is not generic, so that gRPC's code is compiled once, with this crate.
fn play_with(choose: &mut dyn FnMut(&Turn) -> Result<u32>) -> ExitCode {
    let Ok(server) = env::var("DELVE_SERVER") else {
        eprintln!(
            "DELVE_SERVER is not set. Let the arena start this bot: delve match --bot FOLDER --bot greedy"
        );
        return ExitCode::FAILURE;
    };
    let Err(error) = Arena::connect(&server).and_then(|arena| arena.play(choose)) else {
        return ExitCode::SUCCESS;
    };
    let mut cause = &*error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    eprintln!("Cannot play at {server}: {cause}");
    ExitCode::FAILURE
}

/// Whether `simulate` failed because the turn is over, so that any answer will do.
fn has_turn_ended(error: &(dyn Error + 'static)) -> bool {
    error.downcast_ref().map(Status::code) == Some(Code::FailedPrecondition)
}

/// Gathers answers for a moment, since a message costs far more than an answer does.
/// The clock runs on the oldest unanswered turn, so a timer sends them even while `choose` thinks.
struct Outbox {
    sender: mpsc::UnboundedSender<pb::PlayRequest>,
    held: Mutex<Option<pb::Answers>>,
}

impl Outbox {
    fn add(self: &Arc<Self>, turn_id: u64, action: u32, runtime: &Runtime) {
        let mut held = self.held.lock().unwrap();
        let answers = held.get_or_insert_with(|| {
            let outbox = Arc::clone(self);
            runtime.spawn(async move {
                tokio::time::sleep(HOLD_TIME).await;
                outbox.flush();
            });
            pb::Answers::default()
        });
        answers.turn_ids.push(turn_id);
        answers.actions.push(action);
    }

    fn flush(&self) {
        let mut held = self.held.lock().unwrap();
        if let Some(answers) = held.take() {
            self.send(play_request::Kind::Answers(answers));
        }
    }

    fn send(&self, kind: play_request::Kind) {
        // If the stream has broken, its responses give the reason.
        let _ = self.sender.send(pb::PlayRequest { kind: Some(kind) });
    }
}
