//! The `compose` interface.

use toolshape::compose;

use crate::Component;
use crate::api::compose::{Block, Guest};
use crate::api::types::Error;

impl Guest for Component {
    fn compose(blocks: Vec<Block>) -> Result<String, Error> {
        let blocks = blocks.iter().map(|Block { schema, overrides }| {
            if *overrides {
                compose::Block::overriding(schema)
            } else {
                compose::Block::new(schema)
            }
        });
        Ok(compose::compose(&blocks.collect::<Vec<_>>())?)
    }

    fn pick(schema: String, names: Vec<String>) -> Result<String, Error> {
        Ok(compose::pick(&schema, &names)?)
    }

    fn omit(schema: String, names: Vec<String>) -> Result<String, Error> {
        Ok(compose::omit(&schema, &names)?)
    }

    fn partial(schema: String) -> Result<String, Error> {
        Ok(compose::partial(&schema)?)
    }

    fn success(data: String, context: Option<String>) -> Result<String, Error> {
        Ok(compose::success(&data, context.as_deref())?)
    }

    fn failure(message: String, context: Option<String>) -> Result<String, Error> {
        Ok(compose::failure(&message, context.as_deref())?)
    }

    fn outcome_schema(data: String) -> Result<String, Error> {
        Ok(compose::outcome_schema(&data)?)
    }
}
