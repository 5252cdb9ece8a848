//! What an operation does, what a query wants done, and how well the two agree.

use serde::{Deserialize, Serialize};

use crate::words::{self, is_plural};

/// The broad kinds of thing that operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Get,
    List,
    Create,
    Update,
    Delete,
    /// Any other change, such as sending, merging or restarting.
    Perform,
}

impl Action {
    /// What a lower-case word asks for, when it is used as a verb.
    #[rustfmt::skip]
    pub fn of_verb(word: &str) -> Option<Self> {
        Some(match word {
            "get" | "fetch" | "retrieve" | "read" | "show" | "view" | "see" | "describe" | "display" | "look"
            | "lookup" | "inspect" | "check" | "download" | "return" | "tell" | "info" | "detail"
            | "取得" | "参照" | "表示" | "詳細" | "確認" | "获取" | "查看" | "详情" | "조회" => Self::Get,
            "list" | "search" | "find" | "browse" | "enumerate" | "query" | "count"
            | "一覧" | "検索" | "列表" | "列出" | "搜索" | "목록" | "검색" => Self::List,
            "create" | "add" | "new" | "insert" | "register" | "make" | "provision" | "record" | "define" | "open"
            | "作成" | "登録" | "追加" | "新規" | "创建" | "添加" | "新增" | "생성" | "등록" | "추가" => Self::Create,
            "update" | "edit" | "modify" | "change" | "set" | "patch" | "rename" | "replace" | "adjust" | "alter"
            | "configure" | "correct" | "fix" | "amend" | "increase" | "decrease" | "reduce" | "mark" | "switch"
            | "更新" | "変更" | "編集" | "修正" | "修改" | "编辑" | "수정" | "변경" => Self::Update,
            "delete" | "remove" | "destroy" | "erase" | "drop" | "purge" | "discard" | "wipe" | "clear" | "revoke"
            | "unregister" | "deregister" | "rid"
            | "削除" | "消去" | "解除" | "删除" | "移除" | "삭제" => Self::Delete,
            "send" | "post" | "upload" | "submit" | "start" | "stop" | "run" | "trigger" | "cancel" | "close"
            | "disable" | "turn" | "move" | "copy" | "assign" | "attach" | "detach" | "invite" | "approve" | "reject"
            | "merge" | "restart" | "reboot" | "reset" | "restore" | "publish" | "archive" | "lock" | "unlock" | "put"
            | "transfer" | "grant" | "give" | "let" | "allow" | "block" | "pay" | "generate" | "save" | "write"
            | "enable" | "apply" | "pause" | "resume" | "share" | "take" | "undo" => Self::Perform,
            _ => return None,
        })
    }

    /// What an operation does. The method alone does not tell: many APIs do everything by POST.
    pub fn of_operation(method: &str, path: &str, name: &str, title: &str) -> Self {
        let verb = |word: &str| {
            let word = word.to_ascii_lowercase();
            Self::of_verb(&word).or_else(|| Self::of_verb(word.strip_suffix('s')?))
        };
        let is_method = |word: &&str| word.eq_ignore_ascii_case(method);
        let stated = words::split(title)
            .next()
            .and_then(verb)
            .or_else(|| words::split(name).filter(|word| !is_method(word)).find_map(verb));
        let method = method.to_ascii_uppercase();
        // A path such as `/#Action=DeleteUser` is a procedure's name, and may be called by GET whatever it does.
        let is_read = matches!(&*method, "GET" | "HEAD" | "QUERY" | "OPTIONS") && !path.contains('=');
        match (&*method, stated) {
            ("DELETE", _) => Self::Delete,
            _ if is_read && (stated == Some(Self::List) || is_collection(path)) => Self::List,
            _ if is_read => Self::Get,
            ("GET", None) => Self::Get,
            ("PATCH", _) | ("PUT", None) => Self::Update,
            (_, Some(action)) => action,
            _ if is_collection(path) => Self::Create,
            _ if path.trim_end_matches('/').ends_with('}') => Self::Update,
            _ => Self::Perform,
        }
    }

    /// How well an operation that does `done` serves this wish, from 0 to 1.
    pub fn fit(self, done: Self) -> f32 {
        match (self, done) {
            (Self::Perform, Self::Get | Self::List) => 0.0,
            (Self::Perform, Self::Delete) => 0.6,
            (Self::Perform, _) => 0.8,
            _ if self == done => 1.0,
            (Self::Get | Self::List, Self::Get | Self::List) => 0.7,
            (Self::Create | Self::Update | Self::Delete, Self::Perform) => 0.5,
            (Self::Create | Self::Update, Self::Create | Self::Update) => 0.4,
            _ => 0.0,
        }
    }
}

fn is_collection(path: &str) -> bool {
    let last = path.trim_end_matches('/').trim_end_matches(".json");
    last.ends_with('s') && words::split(last).last().is_some_and(|word| is_plural(&word.to_ascii_lowercase()))
}
