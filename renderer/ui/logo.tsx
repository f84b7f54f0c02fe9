import icon from '../../assets/icon.svg'

export const Logo = ({ size = 20 }: { size?: number }) => <img src={icon} width={size} height={size} alt="" />
