//! The queries that one recording's timestamps pass through.

use ash::vk;
use lockstride_core::Result;
use lockstride_core::driver::Handle;

use crate::buffer;
use crate::convert::During;
use crate::gpu::Owner;
use crate::step::Step;

const QUERIES_IN_POOL: u32 = 64;

#[derive(Default)]
pub(super) struct Queries {
    pools: Vec<Owner<vk::QueryPool>>,
    used: u32,
}

impl Queries {
    pub(super) fn reset(&mut self) {
        self.used = 0;
    }

    /// # Safety
    ///
    /// The step is outside a render pass, and the buffer has eight bytes at `offset`.
    pub(super) unsafe fn timestamp(
        &mut self,
        Step { gpu, raw }: Step<'_>,
        to: Handle,
        offset: u32,
    ) -> Result<()> {
        let (pool, query) = ((self.used / QUERIES_IN_POOL) as usize, self.used % QUERIES_IN_POOL);
        // SAFETY: the caller's contract. Each query is reset before it is written.
        unsafe {
            if pool == self.pools.len() {
                let info = vk::QueryPoolCreateInfo::default()
                    .query_type(vk::QueryType::TIMESTAMP)
                    .query_count(QUERIES_IN_POOL);
                self.pools.push(Owner::new(
                    gpu,
                    gpu.create_query_pool(&info, None).during("vkCreateQueryPool")?,
                ));
            }
            let (pool, flags) =
                (self.pools[pool].raw, vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
            gpu.cmd_reset_query_pool(raw, pool, query, 1);
            gpu.cmd_write_timestamp2(raw, vk::PipelineStageFlags2::ALL_COMMANDS, pool, query);
            gpu.cmd_copy_query_pool_results(
                raw,
                pool,
                query,
                1,
                buffer::raw(to),
                offset.into(),
                8,
                flags,
            );
        }
        self.used += 1;
        Ok(())
    }
}
