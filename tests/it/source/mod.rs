//! `extract`, the Git hook, and a project as `SOURCE`.

mod extract;
mod hook;
mod recordings;
mod serving;

use crate::support::Sandbox;

const BROKEN: &str = "import { Hono } from 'hono';\nexport const orders = new Hono(;\n";

/// Writes a Hono project with the routes `/health` and `/orders`.
fn write_project(sandbox: &Sandbox, folder: &str) {
    sandbox.write(&format!("{folder}/package.json"), r#"{"name": "shop", "version": "1.0.0"}"#);
    let index = "import { Hono } from 'hono';
        import { orders } from './orders';
        const app = new Hono();
        app.get('/health', (c) => c.json({ ok: true }));
        app.route('/orders', orders);
        export default app;";
    sandbox.write(&format!("{folder}/src/index.ts"), index);
    sandbox.write(&format!("{folder}/src/orders.ts"), orders(&[]));
}

/// The text of `src/orders.ts`, with these further routes.
fn orders(more: &[&str]) -> String {
    let more: String =
        more.iter().map(|name| format!("orders.get('/{name}', (c) => c.json({{ count: 1 }}));\n")).collect();
    format!(
        "import {{ Hono }} from 'hono';
        import {{ z }} from 'zod';

        // 急ぎの場合は express. It costs extra.
        const SPEEDS = ['standard', 'express'] as const;
        const Order = z.object({{ sku: z.string(), speed: z.enum(SPEEDS) }});

        export const orders = new Hono();
        // Place an order.
        orders.post('/', async (c) => c.json({{ order: Order.parse(await c.req.json()) }}, 201));
        {more}"
    )
}
