//! One configuration's way through the tasks.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use apilens_ai::{Endpoint, Stop};
use apilens_gateway::{Caller, Gateway, SearchRequest};
use apilens_shape::count_tokens;
use serde_json::{Value, json};

use super::agent::Attempt;
use super::report::{FORMAT_VERSION, Figures, Row, Run, Split};
use super::tasks::Task;
use super::{Args, judge};
use crate::ai::embed;
use crate::app::progress::Meter;
use crate::app::usage;
use crate::options::ModeName;

const DEEPEST_RANK: usize = 50;
/// After so many in a row, the endpoint is taken to be down.
const MAX_MODEL_ERRORS: usize = 3;

pub struct Trial {
    gateway: Gateway,
    pub player: Player,
    max_turns: u32,
    /// Whether the endpoint failed, so that the figures say less about the configuration than they seem to.
    pub is_disturbed: bool,
}

pub enum Player {
    Search,
    ExpectedCalls,
    Model(Box<Endpoint>),
}

impl Trial {
    /// Finds all wrong usage, and asks no model anything.
    pub async fn open(args: &Args, tasks: &[Task]) -> Result<Self> {
        let mut source = args.source.clone();
        source.options.mock = source.options.mock.or((!args.live).then_some(true));
        source.options.no_history = Some(true);
        if args.check {
            source.options.mode = Some(ModeName::Meta);
        }
        let gateway = source.open().await?;
        let registry = gateway.registry();
        tasks.iter().try_for_each(|task| task.check_against(&registry))?;
        let player = match args.agent_model.as_ref().or(registry.settings.ai.chat_model.as_ref()) {
            _ if args.check => Player::ExpectedCalls,
            Some(model) if !args.search_only => {
                Player::Model(registry.endpoint(model).with_fields(args.agent_field.iter().cloned().collect()).into())
            }
            _ => Player::Search,
        };
        let given = &args.source.options;
        if given.base_url.is_some() && given.mock.is_none() && !args.live && !matches!(player, Player::Search) {
            return Err(usage("tasks can change data: add --live to send their calls to --base-url, or --mock"));
        }
        Ok(Self { gateway, player, max_turns: args.max_turns, is_disturbed: false })
    }

    pub async fn run(&mut self, tasks: &[Task], transcripts: PathBuf) -> Result<Run> {
        let rows = self.rows(tasks, &transcripts).await;
        self.gateway.close().await;
        let rows = rows?;
        Ok(Run {
            model: if let Player::Model(model) = &self.player { Some(model.model().into()) } else { None },
            mode: self.gateway.tools().mode,
            tool_tokens: self.gateway.tools().tokens(),
            transcripts: matches!(self.player, Player::Model(_)).then_some(transcripts),
            totals: Split::of(&rows),
            tasks: rows,
        })
    }

    async fn rows(&mut self, tasks: &[Task], transcripts: &Path) -> Result<Vec<Row>> {
        if !matches!(self.player, Player::ExpectedCalls) {
            embed(&self.gateway).await?;
        }
        let by_meaning = self.gateway.searches_by_meaning();
        let (meter, mut rows, mut model_errors) = (Meter::new("tasks"), vec![], 0);
        for task in tasks {
            rows.push(match &self.player {
                Player::Search => self.search(task).await?,
                Player::ExpectedCalls => self.judge(task, &Attempt::by_expected_calls(&self.gateway, task).await),
                Player::Model(model) => {
                    meter.show(rows.len(), tasks.len());
                    let attempt = Attempt::by_model(&self.gateway, model, task, self.max_turns).await;
                    let row = self.judge(task, &attempt);
                    let mut transcript = json!({"version": FORMAT_VERSION, "task": row, "attempt": attempt});
                    model.redact(&mut transcript);
                    keep(&transcripts.join(format!("{}.json", task.id)), &transcript)?;
                    model_errors = if attempt.model_error.is_some() { model_errors + 1 } else { 0 };
                    if let Some(error) = attempt.model_error {
                        ensure!(model_errors < MAX_MODEL_ERRORS, "{error}; see {}", transcripts.display());
                        self.is_disturbed = true;
                    }
                    row
                }
            });
            self.is_disturbed |= by_meaning && !self.gateway.searches_by_meaning();
        }
        Ok(rows)
    }

    /// The last call is the one that the prompt asks for. Those before it only lead there.
    async fn search(&self, task: &Task) -> Result<Row> {
        let registry = self.gateway.registry();
        let query = task.query.clone().unwrap_or_else(|| task.prompt.clone());
        let hits = self.gateway.hits(&registry, &query, None, Some(DEEPEST_RANK)).await?;
        let goals = task.calls.last().into_iter().flat_map(|call| call.choices());
        let goals: Vec<_> = goals.filter_map(|call| Some(&registry.find(&call.operation).ok()?.name)).collect();
        let rank = hits.iter().position(|hit| goals.contains(&&hit.name)).map(|position| position + 1);
        let reply = self
            .gateway
            .search(&Caller::local(), &SearchRequest { queries: vec![query], ..SearchRequest::default() })
            .await;
        let within = |top| u64::from(rank.is_some_and(|rank| rank <= top));
        let fault = match rank {
            Some(1) => None,
            Some(rank) => Some(format!("rank {rank}; {} is first", hits[0].name)),
            None => Some("not found".into()),
        };
        Ok(Row {
            id: task.id.clone(),
            held_out: task.held_out,
            figures: Figures::Search {
                first: within(1),
                top5: within(5),
                result_tokens: count_tokens(&reply.text) as u64,
            },
            rank,
            faults: fault.into_iter().collect(),
        })
    }

    fn judge(&self, task: &Task, attempt: &Attempt) -> Row {
        let Attempt { steps, answer, stop, model_error, .. } = attempt;
        let registry = self.gateway.registry();
        let missed_tools = steps.is_empty() && attempt.input_tokens < self.gateway.tools().tokens() as u64 / 2;
        let errors = steps.iter().filter(|step| !step.is_ok());
        let mut faults = match (model_error, answer, &self.player) {
            (Some(error), ..) => vec![error.to_string()],
            _ if *stop == Stop::CutOff => vec!["the model's reply was cut off at its limit of tokens".into()],
            _ if *stop == Stop::Refused => vec!["the model, or its vendor's filter, refused to answer".into()],
            (_, None, _) => vec![format!("no answer within {} turns", self.max_turns)],
            (.., Player::ExpectedCalls) => errors.clone().map(|step| step.result.clone()).collect(),
            _ if missed_tools => {
                vec!["the model read too few tokens to have seen the tools; does it support them?".into()]
            }
            _ => vec![],
        };
        faults.extend(judge::faults(task, &registry, steps, answer.as_deref()));
        let figures = Figures::Attempt {
            success: faults.is_empty().into(),
            calls: steps.len() as u64,
            errors: errors.count() as u64,
            input_tokens: attempt.input_tokens,
            output_tokens: attempt.output_tokens,
            result_tokens: steps.iter().map(|step| count_tokens(&step.result) as u64).sum(),
        };
        Row { id: task.id.clone(), held_out: task.held_out, figures, rank: None, faults }
    }
}

/// For its owner only, since it may hold the API's data.
pub fn keep(path: &Path, json: &Value) -> Result<()> {
    Ok(apilens_store::write_atomically(path, &[format!("{json:#}\n").as_bytes()])?)
}
