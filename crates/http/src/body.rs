//! Reads a response's body, decompressed and within a size.

use std::io;
use std::pin::Pin;

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder};
use futures_util::stream::try_unfold;
use reqwest::header::CONTENT_ENCODING;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

use crate::root_cause;

/// What [`read_body`] undoes.
pub(crate) const ACCEPTED_ENCODINGS: &str = "gzip, br, deflate";

/// Why a body was not read to its end.
#[derive(Clone, Debug, thiserror::Error)]
pub enum BodyError {
    #[error("its body is larger than {} MB", .limit.div_ceil(1 << 20))]
    TooLarge { limit: usize },
    #[error("its body broke off: {0}")]
    Broken(String),
}

impl From<io::Error> for BodyError {
    fn from(error: io::Error) -> Self {
        Self::Broken(error.to_string())
    }
}

/// The whole body, if it has at most `limit` bytes after decompression.
pub async fn read_body(response: reqwest::Response, limit: usize) -> Result<Vec<u8>, BodyError> {
    let mut body = vec![];
    read_into(&mut body, response, limit).await.map(|()| body)
}

/// The body as it comes, with no limit and no decompression.
pub fn body_reader(response: reqwest::Response) -> impl AsyncBufRead + Send + Unpin + 'static {
    StreamReader::new(Box::pin(try_unfold(response, async |mut response| match response.chunk().await {
        Ok(chunk) => Ok(chunk.map(|chunk| (chunk, response))),
        Err(error) => Err(io::Error::other(root_cause(&error))),
    })))
}

/// What has come stays in `body` when this fails or is cancelled.
pub(crate) async fn read_into(body: &mut Vec<u8>, response: reqwest::Response, limit: usize) -> Result<(), BodyError> {
    let stated = response.content_length().map_or(0, |length| usize::try_from(length).unwrap_or(usize::MAX));
    if stated > limit {
        return Err(BodyError::TooLarge { limit });
    }
    // A buffer that is full would be doubled for the read that finds the end.
    body.reserve_exact(stated + 1);
    let encoding = response.headers().get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
    let mut received = body_reader(response);
    // The answer to HEAD names an encoding and has no body.
    if received.fill_buf().await?.is_empty() {
        return Ok(());
    }
    let mut decoded = decoder(received, &encoding.unwrap_or_default()).take((limit as u64).saturating_add(1));
    while decoded.read_buf(body).await? > 0 {
        // A fast server must not keep a deadline from being noticed.
        tokio::task::coop::consume_budget().await;
    }
    if body.len() > limit { Err(BodyError::TooLarge { limit }) } else { Ok(()) }
}

fn decoder(received: impl AsyncBufRead + Send + 'static, encoding: &[u8]) -> Pin<Box<dyn AsyncRead + Send>> {
    match encoding {
        b"gzip" | b"x-gzip" => {
            // RFC 1952 lets members follow each other, and reqwest's own decoder ends after the first.
            let mut decoder = GzipDecoder::new(received);
            decoder.multiple_members(true);
            Box::pin(decoder)
        }
        b"br" => Box::pin(BrotliDecoder::new(received)),
        b"deflate" => Box::pin(ZlibDecoder::new(received)),
        _ => Box::pin(received),
    }
}
