/* Eigen's reductions over a vector of floats, and a softmax. */
#include "../kernel.h"

#include <Eigen/Core>

uint64_t kernel_call(const void *input, size_t size)
{
    const Eigen::Index count = size / sizeof(float);
    const Eigen::Map<const Eigen::ArrayXf> numbers(static_cast<const float *>(input), count);
    static Eigen::ArrayXf weights(count);
    weights = (numbers - numbers.maxCoeff()).exp();
    weights /= weights.sum();
    const float variance = (numbers - numbers.mean()).square().mean();
    return (weights * numbers).sum() + numbers.abs().minCoeff() > variance;
}
