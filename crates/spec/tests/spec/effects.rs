use serde_json::json;

use crate::catalog;

fn is_read(path: &str, id: &str) -> bool {
    catalog(&json!({"paths": {path: {"get": {"operationId": id}}}})).outline().heads[0].is_read
}

#[test]
fn a_get_that_leads_with_a_changing_verb_is_a_write() {
    for (path, id) in [
        ("/#Action=TerminateInstances", "GET_TerminateInstances"),
        ("/#Action=AllocateAddress", "GET_AllocateAddress"),
        ("/#Action=CancelExportTask", "GET_CancelExportTask"),
        ("/auth.revoke", "auth_revoke"),
        ("/apps.uninstall", ""),
        ("/dialog.submit", ""),
        ("/users/{id}/delete", "getUsersIdDelete"),
        ("/api/updateProfile.php", ""),
        ("/v1/{name}:cancel", ""),
        ("/user/logout", "logoutUser"),
        ("/jobs/{id}", "Jobs_Stop"),
    ] {
        assert!(!is_read(path, id), "{path} {id}");
    }
}

#[test]
fn the_summary_settles_only_a_verb_that_may_be_a_noun() {
    let is_read = |id: &str| {
        let document = json!({"paths": {"/it": {"get": {"operationId": id, "summary": "Returns the result"}}}});
        catalog(&document).outline().heads[0].is_read
    };
    assert!(is_read("release_latest") && is_read("Line_StopPoints") && is_read("GET_upload-tokens"));
    assert!(!is_read("createToken"));
}

#[test]
fn a_verb_that_names_a_thing_leaves_a_read() {
    for (path, id) in [
        ("/#Action=DescribeInstances", "GET_DescribeInstances"),
        ("/#Action=BatchGetItems", ""),
        ("/pulls/{n}/merge", "pulls/check-if-merged"),
        ("/repos/{r}/import", "migrations/get-import-status"),
        ("/merge_requests", "merge_requests_list"),
        ("/deploy_keys", ""),
        ("/post/{id}", "get_post"),
        ("/runs/{id}", "getRun"),
        ("/updates", "listUpdates"),
        ("/delete-requests", "listDeleteRequests"),
    ] {
        assert!(is_read(path, id), "{path} {id}");
    }
}

#[test]
fn name_path_and_summary_are_weighed_together() {
    for (path, id, summary, expected) in [
        ("/delete_all", "delete_all_delete_all_get", "Delete All", false),
        ("/x/{id}", "drop_table_x__id__get", "Drop Table", false),
        ("/job/run", "doDelete", "", false),
        ("/db", "truncateTable", "", false),
        ("/trash", "emptyTrash", "", false),
        ("/trash", "getTrash", "Permanently deletes everything in the trash", false),
        ("/tidy", "", "This endpoint will remove old rows", false),
        ("/server/stop", "", "Stop server", false),
        ("/x", "", "Stops the server", false),
        ("/deleted", "read_deleted_deleted_get", "Read Deleted", true),
        ("/empty-slots", "", "Empty slots", true),
        ("/releases", "", "Release notes", true),
        ("/jobs/{id}/stop", "", "Get the time at which a job stops", true),
        ("/chart", "", "Generates a chart", true),
    ] {
        let document = json!({"paths": {path: {"get": {"operationId": id, "summary": summary}}}});
        assert_eq!(catalog(&document).outline().heads[0].is_read, expected, "{path} {id} {summary}");
    }
}
