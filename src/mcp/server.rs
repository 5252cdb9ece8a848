//! One handler for every revision of the protocol, and for both transports.

use std::sync::Arc;

use apilens_gateway::{Attachment, Caller, Gateway, Reply, TraceContext};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource,
    ResourceContents, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::confirm::InCall;
use super::rounds::{Round, Rounds, is_answer};

const RESULT_URI: &str = "apilens://result/";

type Context = RequestContext<RoleServer>;

/// The gateway's tools and stored results, as MCP has them.
#[derive(Clone)]
pub struct Server {
    gateway: Arc<Gateway>,
    local_caller: Option<Caller>,
    rounds: Rounds,
}

impl Server {
    /// Over stdio there is one caller.
    pub fn local(gateway: Arc<Gateway>) -> Self {
        Self { local_caller: Some(Caller::local()), ..Self::shared(gateway, false) }
    }

    /// Over HTTP each request has a [`Caller`] extension.
    pub fn shared(gateway: Arc<Gateway>, has_replicas: bool) -> Self {
        Self { rounds: Rounds::new(Arc::clone(&gateway), has_replicas), gateway, local_caller: None }
    }

    async fn play(&self, mut caller: Caller, request: CallToolRequestParams, context: &Context) -> Round {
        let asks = self.gateway.registry().apis.iter().any(|api| api.settings.confirms_writes)
            && context.client_capabilities().and_then(|all| all.elicitation).is_some_and(|it| it.supports_form());
        let has_handshake = context.protocol_version().is_none_or(|version| version.has_initialize());
        // An answer must not start its call anew, even if the settings have changed since the question.
        if !has_handshake && (asks || is_answer(&request)) {
            return self.rounds.play(caller, request).await;
        }
        caller.asker = asks.then(|| Arc::new(InCall::new(context)) as _);
        Round::Ended(self.gateway.use_tool(&caller, &request.name, request.arguments.unwrap_or_default()).await)
    }

    fn caller(&self, context: &Context) -> Result<Caller, ErrorData> {
        let of_request = || context.extensions.get::<axum::http::request::Parts>()?.extensions.get::<Caller>();
        self.local_caller
            .as_ref()
            .or_else(of_request)
            .cloned()
            .ok_or_else(|| ErrorData::internal_error("the caller is unknown", None))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_resources().enable_tools();
        // Only stdio has a standing channel to announce changes on.
        let capabilities =
            if self.local_caller.is_some() { capabilities.enable_tool_list_changed() } else { capabilities };
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("apilens", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.gateway.tools().instructions)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        if page.is_some_and(|page| page.cursor.is_some()) {
            return Err(ErrorData::invalid_params("the tool list has one page, and no cursor", None));
        }
        let list = self.gateway.tools_for(&self.caller(&context)?);
        Ok(ListToolsResult::with_all_items(list.tools.iter().map(tool).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let tool = request.name.clone();
        let mut caller = self.caller(&context)?;
        let in_message = context.meta.get_traceparent();
        let in_message = in_message.and_then(|parent| TraceContext::new(parent, context.meta.get_tracestate()));
        caller.trace_context = in_message.or(caller.trace_context);
        let round = Box::pin(self.play(caller, request, &context));
        match context.ct.run_until_cancelled(round).await {
            Some(Round::Ended(Some(reply))) => Ok(result(reply).into()),
            Some(Round::Ended(None)) => Err(ErrorData::invalid_params(format!("there is no tool {tool}"), None)),
            Some(Round::Asks(question)) => Ok(question.into()),
            Some(Round::Stray(text)) => Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into()),
            Some(Round::Lost) => Err(ErrorData::internal_error("the call ended without a result", None)),
            None => Err(ErrorData::internal_error("the call was cancelled", None)),
        }
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let handle = request.uri.strip_prefix(RESULT_URI).unwrap_or(&request.uri);
        let stored = self.gateway.stored(&self.caller(&context)?, handle).await;
        let (media_type, bytes) = stored.map_err(|fault| {
            ErrorData::resource_not_found(fault.to_string(), Some(serde_json::json!({"uri": request.uri})))
        })?;
        let contents = ResourceContents::blob(BASE64_STANDARD.encode(bytes), request.uri).with_mime_type(media_type);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

fn tool(tool: &apilens_gateway::Tool) -> Tool {
    let hints = tool.annotations;
    let annotations = ToolAnnotations::from_raw(
        None,
        Some(hints.read_only_hint),
        hints.destructive_hint,
        hints.idempotent_hint,
        None,
    );
    Tool::new(tool.name.clone(), tool.description.clone(), tool.input_schema.clone()).with_annotations(annotations)
}

fn result(reply: Reply) -> CallToolResult {
    let is_error = reply.is_error();
    let attachment = reply.attachment.and_then(|attachment| match attachment {
        Attachment::Stored { handle, media_type, size } => {
            let resource = Resource::new(format!("{RESULT_URI}{handle}"), handle)
                .with_mime_type(media_type)
                .with_size(size as u64);
            Some(ContentBlock::resource_link(resource))
        }
        Attachment::Image { media_type, bytes } => Some(ContentBlock::image(BASE64_STANDARD.encode(bytes), media_type)),
        Attachment::Raw(_) => None,
    });
    let content = [ContentBlock::text(reply.text)].into_iter().chain(attachment).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
