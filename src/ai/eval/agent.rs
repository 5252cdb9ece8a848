//! One attempt at a task through the real tools, by a model or by the task's own calls.

use apilens_ai::{Completion, Endpoint, EndpointError, Stop};
use apilens_gateway::{Caller, Gateway, ScriptCall, names};
use apilens_shape::count_tokens;
use apilens_store::Outcome;
use serde::Serialize;
use serde_json::{Value, json};

use super::tasks::Task;

const INSTRUCTIONS: &str = "Do the user's task with the tools, without asking back. End with a short, exact answer.";
const MAX_CALLS_A_TURN: usize = 32;

/// All that happened in an attempt.
#[derive(Default, Serialize)]
pub struct Attempt {
    /// The conversation, as the model got it.
    pub messages: Vec<Value>,
    pub steps: Vec<Step>,
    pub answer: Option<String>,
    /// Why the model's last turn ended.
    pub stop: Stop,
    /// As the endpoint reports them, or else as we count them.
    pub input_tokens: u64,
    pub output_tokens: u64,
    #[serde(skip)]
    pub model_error: Option<EndpointError>,
}

/// One use of a tool.
#[derive(Serialize)]
pub struct Step {
    pub tool: String,
    pub arguments: Value,
    pub outcome: Outcome,
    pub wrote: bool,
    pub result: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub script_calls: Vec<ScriptCall>,
}

impl Step {
    async fn take(gateway: &Gateway, caller: &Caller, tool: &str, arguments: Value) -> Self {
        let (observer, script_calls) = std::sync::mpsc::channel();
        let caller = Caller { observer: Some(observer), ..caller.clone() };
        let reply = match arguments.as_object() {
            Some(arguments) => (gateway.use_tool(&caller, tool, arguments.clone()).await)
                .ok_or_else(|| format!("There is no tool {tool}.")),
            None => Err("The arguments must be a JSON object.".into()),
        };
        let (outcome, wrote, result) = match reply {
            Ok(reply) => (reply.outcome, reply.wrote, reply.text),
            Err(fault) => (Outcome::BadArguments, false, fault),
        };
        Self { tool: tool.into(), arguments, outcome, wrote, result, script_calls: script_calls.try_iter().collect() }
    }

    pub fn is_ok(&self) -> bool {
        self.outcome == Outcome::Ok
    }
}

impl Attempt {
    /// The model uses tools until it answers or runs out of turns.
    pub async fn by_model(gateway: &Gateway, model: &Endpoint, task: &Task, max_turns: u32) -> Self {
        let (list, caller) = (gateway.tools(), Caller::local());
        let functions = list.tools.iter().map(|tool| {
            let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema});
            json!({"type": "function", "function": function})
        });
        let tools: Value = functions.collect();
        let messages = vec![
            json!({"role": "system", "content": format!("{INSTRUCTIONS}\n{}", list.instructions)}),
            json!({"role": "user", "content": task.prompt}),
        ];
        let mut attempt = Self { messages, ..Self::default() };
        for _ in 0..max_turns {
            let completion =
                match model.chat(json!({"messages": attempt.messages, "tools": tools, "temperature": 0})).await {
                    Ok(completion) => completion,
                    Err(error) => return Self { model_error: Some(error), ..attempt },
                };
            attempt.count(&completion, list.tokens());
            let (text, stop) = (completion.text(), completion.stop);
            let calls = attempt.add_turn(completion);
            // Part of a reply is no answer, and its calls may lack arguments.
            if stop != Stop::Finished {
                return Self { stop, ..attempt };
            }
            if calls.is_empty() {
                return Self { answer: Some(text), ..attempt };
            }
            for call in calls {
                let (tool, arguments) =
                    (call["function"]["name"].as_str().unwrap_or(""), &call["function"]["arguments"]);
                let step = Step::take(gateway, &caller, tool, parsed(arguments)).await;
                attempt.messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": step.result}));
                attempt.steps.push(step);
            }
        }
        attempt
    }

    /// Makes the expected calls, whose results stand for the answer. It needs the `meta` tools.
    pub async fn by_expected_calls(gateway: &Gateway, task: &Task) -> Self {
        let (mut attempt, caller) = (Self::default(), Caller::local());
        for call in &task.calls {
            let arguments =
                json!({"operation": call.operation, "arguments": call.arguments, "pages": call.pages, "jq": call.jq});
            attempt.steps.push(Step::take(gateway, &caller, names::CALL, arguments).await);
        }
        // The first line is the status, whose numbers are no answer.
        let bodies = attempt.steps.iter().flat_map(|step| step.result.lines().skip(1));
        attempt.answer = Some(bodies.collect::<Vec<_>>().join("\n"));
        attempt
    }

    fn count(&mut self, completion: &Completion, tool_tokens: usize) {
        let tokens = |message: &Value| count_tokens(&message.to_string());
        let (read, written) = completion.usage.unwrap_or_else(|| {
            ((tool_tokens + self.messages.iter().map(tokens).sum::<usize>()) as u64, tokens(&completion.message) as u64)
        });
        self.input_tokens = self.input_tokens.saturating_add(read);
        self.output_tokens = self.output_tokens.saturating_add(written);
    }

    /// Keeps the model's message, and gives the calls in it.
    fn add_turn(&mut self, Completion { mut message, .. }: Completion) -> Vec<Value> {
        let asked = message["tool_calls"].as_array().into_iter().flatten().filter(|call| call.is_object());
        let mut calls: Vec<_> = asked.take(MAX_CALLS_A_TURN).cloned().collect();
        // Some servers give no ids, and then refuse results without them.
        for (number, call) in (self.steps.len()..).zip(&mut calls) {
            if call["id"].as_str().is_none_or(str::is_empty) {
                call["id"] = format!("call_{number}").into();
            }
        }
        if !calls.is_empty() {
            message["tool_calls"] = calls.clone().into();
        }
        self.messages.push(message);
        calls
    }
}

/// Arguments come as JSON in a string, and from some servers as they are.
fn parsed(arguments: &Value) -> Value {
    match arguments.as_str().map(str::trim) {
        Some("") => json!({}),
        Some(text) => serde_json::from_str(text).unwrap_or_else(|_| arguments.clone()),
        None if arguments.is_null() => json!({}),
        None => arguments.clone(),
    }
}
