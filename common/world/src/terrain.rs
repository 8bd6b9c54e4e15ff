//! A map's blocks as rapier colliders, for bodies to walk on and rays to strike.

use glam::Vec3;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::{DefaultQueryDispatcher, ShapeCastOptions};
use rapier3d::prelude::{
    Aabb, Ball, ColliderBuilder, ColliderSet, Pose, QueryFilter, QueryPipeline, Ray, RigidBodySet,
};

use crate::map::{Block, Map};

pub struct Terrain {
    colliders: ColliderSet,
    bodies: RigidBodySet,
    bvh: Bvh,
}

impl Terrain {
    pub fn new(map: &Map) -> Self {
        Self::of(map.blocks.iter().copied())
    }

    pub fn of(blocks: impl Iterator<Item = Block>) -> Self {
        let mut colliders = ColliderSet::new();
        for block in blocks {
            let half = (block.max - block.min) / 2.0;
            colliders.insert(ColliderBuilder::cuboid(half.x, half.y, half.z).translation(block.min + half));
        }
        let leaves = colliders
            .iter()
            .map(|(handle, block)| (handle.into_raw_parts().0 as usize, block.compute_aabb()));
        Self { bvh: Bvh::from_iter(BvhBuildStrategy::Binned, leaves), colliders, bodies: RigidBodySet::new() }
    }

    pub(crate) fn queries(&self) -> QueryPipeline<'_> {
        QueryPipeline {
            dispatcher: &DefaultQueryDispatcher,
            bvh: &self.bvh,
            bodies: &self.bodies,
            colliders: &self.colliders,
            filter: QueryFilter::default(),
        }
    }

    /// The distance to the first block along a unit `direction`, and the normal there.
    pub fn cast(&self, origin: Vec3, direction: Vec3, range: f32) -> Option<(f32, Vec3)> {
        let (_, hit) = self.queries().cast_ray_and_get_normal(&Ray::new(origin, direction), range, true)?;
        Some((hit.time_of_impact, hit.normal))
    }

    /// How far a ball gets along a unit `direction`, up to `range`.
    pub fn sweep(&self, origin: Vec3, direction: Vec3, range: f32, radius: f32) -> f32 {
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(range)
        };
        let hit = self.queries().cast_shape(
            &Pose::from_translation(origin),
            direction,
            &Ball::new(radius),
            options,
        );
        hit.map_or(range, |(_, hit)| hit.time_of_impact)
    }

    /// The highest top of a block between `feet` and the height `ceiling`, under a square `half` wide each way.
    pub fn floor(&self, feet: Vec3, ceiling: f32, half: f32) -> Option<f32> {
        // Half a millimetre keeps a floor that rounding has put just below the feet.
        let column = Aabb::new(feet - Vec3::new(half, 5e-4, half), (feet + half).with_y(ceiling));
        let queries = self.queries();
        let tops = queries.intersect_aabb_conservative(column).map(|(_, block)| block.compute_aabb().maxs.y);
        tops.filter(|top| *top <= ceiling).reduce(f32::max)
    }

    /// Whether no block reaches into the box that extends `half` each way from `centre`.
    pub(crate) fn is_empty_around(&self, centre: Vec3, half: Vec3) -> bool {
        self.bvh.intersect_aabb(&Aabb::from_half_extents(centre, half)).next().is_none()
    }

    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.cast(from, direction, distance).is_none()
    }
}
