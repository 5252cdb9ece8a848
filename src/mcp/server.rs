//! One handler for every revision of the protocol, and for both transports.

use std::sync::Arc;

use apilens_gateway::{Attachment, Caller, Gateway, Reply};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource,
    ResourceContents, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::confirm::Confirmer;

const RESULT_URI: &str = "apilens://result/";

type Context = RequestContext<RoleServer>;

/// The gateway's tools and stored results, as MCP has them.
#[derive(Clone)]
pub struct Server {
    gateway: Arc<Gateway>,
    local_caller: Option<Caller>,
}

impl Server {
    /// Over stdio there is one caller. Over HTTP there is none here, and each request has a [`Caller`] extension.
    pub fn new(gateway: Arc<Gateway>, local_caller: Option<Caller>) -> Self {
        Self { gateway, local_caller }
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

    async fn list_tools(&self, page: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        if page.is_some_and(|page| page.cursor.is_some()) {
            return Err(ErrorData::invalid_params("the tool list has one page, and no cursor", None));
        }
        Ok(ListToolsResult::with_all_items(self.gateway.tools().tools.iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut caller = self.caller(&context)?;
        let confirms = self.gateway.registry().apis.iter().any(|api| api.settings.confirms_writes);
        let confirmer =
            confirms.then(|| Confirmer::new(&self.gateway, &caller, &request, &context)).flatten().map(Arc::new);
        caller.asker = confirmer.clone().map(|confirmer| confirmer as _);

        let arguments = request.arguments.take().unwrap_or_default();
        let reply =
            context.ct.run_until_cancelled(Box::pin(self.gateway.use_tool(&caller, &request.name, arguments))).await;
        let reply = reply.ok_or_else(|| ErrorData::internal_error("the call was cancelled", None))?;
        let reply =
            reply.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {}", request.name), None))?;
        // The client answers a question by making the whole call again, which must not repeat a write.
        if let Some(confirmer) = confirmer.filter(|_| !reply.wrote)
            && let Some(question) = confirmer.open_question().await
        {
            return Ok(question.into());
        }
        Ok(result(reply).into())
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
