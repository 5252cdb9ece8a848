//! The verbs that APIs and their callers use, and what each one does.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::Vocabulary;

/// The broad kinds of thing that operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Action {
    Get,
    List,
    Create,
    Update,
    Delete,
    /// Any other change, such as sending, merging or restarting.
    Perform,
}

/// How surely a word that leads a name or a sentence says what is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is hardly ever anything but this verb, as `delete` is.
    Verb,
    /// It also names or describes things, as in `merge_requests`.
    AlsoNoun,
    /// It means this only when a person asks for something: an operation that "generates" a chart changes nothing.
    Request,
}

/// A verb in its plain form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verb {
    pub action: Action,
    pub usage: Usage,
}

#[rustfmt::skip]
const TABLE: [(Action, Usage, &str); 17] = [
    (Action::Get, Usage::Verb,
        "get fetch retrieve read show view see describe display look lookup inspect check download return tell \
         取得 参照 表示 詳細 確認 获取 查看 详情 조회"),
    (Action::Get, Usage::AlsoNoun, "info detail export preview estimate validate test head is has exists"),
    (Action::List, Usage::Verb, "list search find browse enumerate query count 一覧 検索 列表 列出 搜索 목록 검색"),
    (Action::List, Usage::AlsoNoun, "index"),
    (Action::Create, Usage::Verb, "create add insert 作成 登録 追加 新規 创建 添加 新增 생성 등록 추가"),
    (Action::Create, Usage::AlsoNoun, "register"),
    (Action::Create, Usage::Request, "new make provision record define open"),
    (Action::Update, Usage::Verb, "modify rename 更新 変更 編集 修正 修改 编辑 수정 변경"),
    (Action::Update, Usage::AlsoNoun, "update edit change set patch replace mark toggle"),
    (Action::Update, Usage::Request, "adjust alter configure correct fix amend increase decrease reduce switch"),
    (Action::Delete, Usage::Verb,
        "delete remove destroy erase purge discard wipe clear revoke unregister deregister truncate prune \
         削除 消去 解除 删除 移除 삭제"),
    (Action::Delete, Usage::AlsoNoun, "drop empty"),
    (Action::Delete, Usage::Request, "rid"),
    (Action::Perform, Usage::Verb,
        "activate approve cancel deactivate detach disable disconnect enable execute expire flush invalidate kill \
         logout reboot regenerate reject resend reset restart rotate send shutdown signout subscribe suspend terminate \
         unarchive unassign unblock unfollow uninstall unlink unlock unpin unpublish unset unsubscribe unsuspend"),
    (Action::Perform, Usage::AlsoNoun,
        "abort accept apply archive assign attach ban block buy charge clean close confirm connect copy deploy \
         exchange follow grant import install invite join kick leave lock merge move pause pay post publish put \
         refresh refund release restore resume run save sell start stop submit sync transfer trigger upload write"),
    (Action::Perform, Usage::Request,
        "associate book bring capture clone complete convert decline deny dismiss duplicate end enroll extend \
         finalize finish forward freeze hide invoke keep launch link migrate mute notify pin promote raise react \
         rebuild redeem remind renew reopen reorder reply rerun reschedule reserve resize resolve restrict retry \
         revert scale schedule shut skip snooze upgrade void withdraw"),
    (Action::Perform, Usage::Request, "allow generate give let share take turn undo"),
];

const PLAIN: Vocabulary = Vocabulary::new(
    "get fetch retrieve read show view see display look describe list find search query lookup create add insert new \
     make open update edit modify change set delete remove destroy erase",
);

static VERBS: LazyLock<HashMap<&str, Verb>> = LazyLock::new(|| {
    let verbs = |(action, usage, words)| Vocabulary::new(words).words().map(move |word| (word, Verb { action, usage }));
    TABLE.into_iter().flat_map(verbs).collect()
});

impl Verb {
    /// The verb that a lower-case word is.
    pub fn of(word: &str) -> Option<Self> {
        VERBS.get(word).copied()
    }

    /// The same for a word of a sentence, which may be in the third person: `deletes`, `fetches`, `modifies`.
    pub fn of_any_person(word: &str) -> Option<Self> {
        (Self::of(word).or_else(|| Self::of(word.strip_suffix('s')?)))
            .or_else(|| Self::of(word.strip_suffix("es").filter(|stem| stem.ends_with(['h', 's', 'x', 'o']))?))
            .or_else(|| Self::of(&format!("{}y", word.strip_suffix("ies")?)))
    }
}

impl Action {
    /// What a lower-case word does, when it is used as a verb.
    pub fn of(word: &str) -> Option<Self> {
        Verb::of(word).map(|verb| verb.action)
    }

    /// Whether it changes nothing.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Get | Self::List)
    }
}

/// Whether a lower-case word is a verb that changes nothing.
pub fn is_read(word: &str) -> bool {
    Action::of(word).is_some_and(Action::is_read)
}

/// Whether a lower-case word is a verb that says no more than its [`Action`], as `fetch` does and `download` does not.
pub fn is_plain(word: &str) -> bool {
    PLAIN.has(word)
}

/// Every word that [`Verb::of`] knows.
pub fn all() -> impl Iterator<Item = &'static str> {
    VERBS.keys().copied()
}

/// All the verbs that [are plain](is_plain).
pub fn plain() -> impl Iterator<Item = &'static str> {
    PLAIN.words()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_verb_is_in_the_table_twice_and_each_plain_one_is_there() {
        let listed: usize = TABLE.iter().map(|(_, _, words)| words.split(' ').count()).sum();
        assert_eq!(listed, VERBS.len());
        assert_eq!(PLAIN.words().find(|word| Verb::of(word).is_none()), None);
    }

    #[test]
    fn the_third_person_is_the_same_verb() {
        let actions = ["deletes", "fetches", "modifies", "sees", "setes"].map(Verb::of_any_person);
        assert_eq!(actions, ["delete", "fetch", "modify", "see", ""].map(Verb::of));
    }
}
