//! The same routes in each framework.

use crate::support::Sandbox;

const INPUT: &str = "import { z } from 'zod'
const Input = z.object({ title: z.string().max(80), state: z.enum(['open', 'closed']) })
";

/// The folder, the package, a resource's file, and the entry point with the line that adds each resource to it.
/// `NN` stands for the resource's number.
const FRAMEWORKS: [(&str, &str, &str, [&str; 3]); 4] = [
    (
        "hono",
        "hono",
        "import { Hono } from 'hono'
export const rNN = new Hono().get('/', (c) => c.json({ items: [] }))
  .post('/', async (c) => c.json({ item: Input.parse(await c.req.json()) }, 201))
  .get('/:id', (c) => c.json({ id: c.req.param('id') })).delete('/:id', (c) => c.body(null, 204))
  .patch('/:id', async (c) => c.json(Input.partial().parse(await c.req.json())))",
        ["import { Hono } from 'hono'\nconst app = new Hono()", "app.route('/widgetsNN', rNN)", "export default app"],
    ),
    (
        "express",
        "express",
        "import { Router } from 'express'
export const rNN = Router().get('/', (req, res) => res.json({ items: [] }))
  .post('/', (req, res) => res.status(201).json({ item: Input.parse(req.body) }))
  .get('/:id', (req, res) => res.json({ id: req.params.id })).delete('/:id', (req, res) => res.sendStatus(204))
  .patch('/:id', (req, res) => res.json(Input.partial().parse(req.body)))",
        ["import express from 'express'\nconst app = express()", "app.use('/widgetsNN', rNN)", "app.listen(3000)"],
    ),
    (
        "fastify",
        "fastify",
        "export async function rNN(app) {
  app.get('/', async () => ({ items: [] }))
  app.post('/', async (request) => ({ item: Input.parse(request.body) }))
  app.get('/:id', async (request) => ({ id: request.params.id }))
  app.delete('/:id', async (request, reply) => reply.code(204).send())
  app.patch('/:id', async (request) => Input.partial().parse(request.body))
}",
        [
            "import Fastify from 'fastify'\nconst app = Fastify()",
            "app.register(rNN, { prefix: '/widgetsNN' })",
            "app.listen({ port: 3000 })",
        ],
    ),
    (
        "nest",
        "@nestjs/core",
        "import { Body, Controller, Delete, Get, Param, Patch, Post } from '@nestjs/common'
@Controller('widgetsNN')
export class rNN {
  @Get() list() { return { items: [] } }
  @Post() create(@Body() body: z.infer<typeof Input>) { return { item: body } }
  @Get(':id') get(@Param('id') id: string) { return { id } }
  @Delete(':id') remove(@Param('id') id: string) {}
  @Patch(':id') update(@Param('id') id: string, @Body() body: z.infer<typeof Input>) { return body }
}",
        [
            "import { Module } from '@nestjs/common'\nimport { NestFactory } from '@nestjs/core'\n@Module({ controllers: [",
            "rNN,",
            "] })\nclass App {}\nconst app = await NestFactory.create(App)\nawait app.listen(3000)",
        ],
    ),
];

/// Next.js has a file for each path, and no entry point.
const NEXT: [(&str, &str); 2] = [
    (
        "route.ts",
        "export const GET = () => Response.json({ items: [] })
export const POST = async (request: Request) => Response.json({ item: Input.parse(await request.json()) })",
    ),
    (
        "[id]/route.ts",
        "export const GET = async (_, { params }) => Response.json({ id: (await params).id })
export const DELETE = () => new Response(null, { status: 204 })
export const PATCH = async (request: Request) => Response.json(Input.partial().parse(await request.json()))",
    ),
];

pub fn write_all(sandbox: &Sandbox, resources: usize) {
    let manifest = |folder, package| {
        sandbox.write(&format!("{folder}/package.json"), format!(r#"{{"dependencies": {{"{package}": "*"}}}}"#));
    };
    let numbered = |text: &str, n: usize| text.replace("NN", &n.to_string()) + "\n";
    let for_each = |line| (0..resources).map(|n| numbered(line, n)).collect::<String>();
    for (folder, package, routes, [opening, mount, closing]) in FRAMEWORKS {
        manifest(folder, package);
        for n in 0..resources {
            sandbox.write(&format!("{folder}/src/r{n}.ts"), INPUT.to_owned() + &numbered(routes, n));
        }
        let (imports, mounts) = (for_each("import { rNN } from './rNN'"), for_each(mount));
        sandbox.write(&format!("{folder}/src/index.ts"), format!("{imports}{opening}\n{mounts}{closing}\n"));
    }
    manifest("next", "next");
    for n in 0..resources {
        for (file, routes) in NEXT {
            sandbox.write(&format!("next/app/api/widgets{n}/{file}"), [INPUT, routes].concat());
        }
    }
}
